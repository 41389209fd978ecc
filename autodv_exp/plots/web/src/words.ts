/** What a word is, as in explain/phrases.py. Scripts without spaces have none, so any part of their texts is one. */

const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]";
const LETTER = `(?:(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}_])`;
const MARKUP =
  /<(script|style)\b[^<]*<\/\1>|<\/?[a-z!][^<>]*>|\b(?:https?:\/\/|www\.)[!-~]+|\b[\w.+-]{1,64}@\w+\.[\w.]+/g;
const WORD = new RegExp(`(?<!${LETTER})(?=\\p{L})${LETTER}{3,}(?!${LETTER}|'[a-z])|\\p{sc=Han}{2}`, "gu");

/** A pattern that matches only where it is no part of a longer word, such as "card's". */
export const wholeWord = (pattern: string) =>
  `(?:(?<!${LETTER}['’]?)|(?!${LETTER}))${pattern}(?:(?!${LETTER}|['’][a-z])|(?<!${LETTER}))`;

const entities = new Map<string, string>();

function character(entity: string): string {
  if (!entities.has(entity))
    entities.set(entity, new DOMParser().parseFromString(entity, "text/html").body.textContent || " ");
  return entities.get(entity) as string;
}

const unescaped = (text: string) => text.replace(/&#?\w+;/g, character);

/** A text in lower case, without its links and HTML, which may have been escaped twice. */
export const prose = (text: string) =>
  unescaped(unescaped(text)).toLowerCase().replace(MARKUP, " ").replaceAll("’", "'");

export const wordsOf = (text: string) => new Set(prose(text).match(WORD));
