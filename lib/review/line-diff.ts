/** Above this many pairs of lines, the changed middle is shown as removed and added whole. */
const MAX_PAIRS = 1_000_000;
const CONTEXT = 2;

/** Every line of both texts in order, each after `-`, `+` or a space. */
export function diffLines(before: readonly string[], after: readonly string[]): string[] {
  let [head, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const kept = (lines: readonly string[]): string[] => lines.map((line) => ` ${line}`);
  return [
    ...kept(before.slice(0, head)),
    ...align(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...kept(before.slice(before.length - tail)),
  ];
}

/** Along the longest common subsequence. */
function align(a: readonly string[], b: readonly string[]): string[] {
  if (a.length * b.length > MAX_PAIRS)
    return [...a.map((line) => `-${line}`), ...b.map((line) => `+${line}`)];
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  const at = (i: number, j: number): number => common[i]![j]!;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i]![j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  const lines: string[] = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      lines.push(` ${a[i++]}`);
      j++;
    } else if (j === b.length || (i < a.length && at(i + 1, j) >= at(i, j + 1))) lines.push(`-${a[i++]}`);
    else lines.push(`+${b[j++]}`);
  }
  return lines;
}

/** The changed lines with a little context, and `…` for what is left out. */
export function shortDiff(before: string | undefined, after: string | undefined): string {
  const lines = diffLines(before?.split('\n') ?? [], after?.split('\n') ?? []);
  const shown = lines.map((_, index) =>
    lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some((line) => !line.startsWith(' ')),
  );
  return lines
    .flatMap((line, index) =>
      shown[index] ? [withEndShown(line)] : (shown[index - 1] ?? true) ? [' …'] : [],
    )
    .join('\n');
}

/** A change in the white space at the end of a line starts a job too. */
function withEndShown(line: string): string {
  if (line.startsWith(' ')) return line;
  const kept = line.trimEnd();
  return kept + line.slice(kept.length).replace(/\s/g, (space) => ({ '\t': '→', '\r': '␍' })[space] ?? '·');
}
