/** Numbers and dates as text. */
import { clamp } from "./tools";

const DAY = 86_400;

export const count = (n: number) => n.toLocaleString("en");
export const counted = (n: number, thing: string) => `${count(n)} ${thing}${n === 1 ? "" : "s"}`;
export const percent = (share: number) => `${Math.round(100 * share)}%`;
export const isoDate = (seconds: number) => new Date(1000 * seconds).toISOString();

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
