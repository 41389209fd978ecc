/** Numbers and dates as text. */
import { clamp } from "./tools";

const DAY = 86_400;

export const count = (n: number) => n.toLocaleString("en");
export const counted = (n: number, thing: string) => `${count(n)} ${thing}${n === 1 ? "" : "s"}`;
export const isoDate = (seconds: number) => new Date(1000 * seconds).toISOString();

/** To a tenth, and 0% or 100% only if it is just that. */
export function percent(share: number): string {
  const tenths = Math.round(1000 * share);
  return tenths === 0 && share > 0 ? "<0.1%" : tenths === 1000 && share < 1 ? ">99.9%" : `${tenths / 10}%`;
}

/** Two figures to two decimals, or to as many as show three digits of the larger and two of their difference. */
export function figures(a: number, b: number): string[] {
  const places = (value: number, digits: number) => (value ? digits - 1 - Math.floor(Math.log10(Math.abs(value))) : 0);
  const decimals = Math.max(2, places(Math.max(Math.abs(a), Math.abs(b)), 3), places(a - b, 2));
  if (decimals > 8) return pair(a, b, false);
  const digits = Number.isInteger(a) && Number.isInteger(b) ? 0 : decimals;
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" } as const;
  return [a, b].map((value) => value.toLocaleString("en", style));
}

/** The shortest digits that give this single-precision number back. */
export function single(value: number): string {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

/** Two quantities, with as many digits as it takes to show how they differ. */
export function pair(a: number, b: number, dates: boolean): [string, string] {
  const gap = Math.abs(a - b);
  const write = (value: number) => {
    if (dates)
      return isoDate(value)
        .slice(0, gap > 3 * DAY ? 10 : 19)
        .replace("T", " ");
    const digits = gap && value ? Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(gap)) + 3 : 6;
    return String(Number(value.toPrecision(clamp(digits, 2, 17))));
  };
  return [write(a), write(b)];
}
