/** Writes the puzzles in data/. The same seed always gives the same files: `npx tsx examples/countdown/generate.ts`. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SEED = 20_261_225;
const SIZES = { train: 400, validation: 100 };
const INSTRUCTION =
  'Solve the puzzle with + - * / and brackets, using each number at most once. End with the expression alone in tags, like <answer>(8 - 2) * 5</answer>.';

export interface Puzzle {
  readonly numbers: number[];
  readonly target: number;
  readonly solution: string;
}

/** Whole numbers below a bound, from the Park-Miller generator. */
function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

/** Built backwards from a solution, so that every puzzle has one. */
function makePuzzle(random: (below: number) => number): Puzzle | undefined {
  const numbers = [25 * (1 + random(4)), ...Array.from({ length: 3 + random(3) }, () => 1 + random(10))];
  const terms = numbers.map((value) => ({ value, text: String(value) }));
  while (terms.length > 1) {
    const a = terms.splice(random(terms.length), 1)[0]!;
    const b = terms.splice(random(terms.length), 1)[0]!;
    const options = Object.entries({
      '+': a.value + b.value,
      '-': a.value - b.value,
      '*': a.value * b.value,
      '/': a.value / b.value,
    }).filter(([, value]) => Number.isInteger(value) && value > 0);
    const [operator, value] = options[random(options.length)]!;
    terms.push({ value, text: `(${a.text} ${operator} ${b.text})` });
  }
  const { value: target, text } = terms[0]!;
  if (target <= 100 || target > 999) return undefined;
  return { numbers: numbers.sort((a, b) => b - a), target, solution: text.slice(1, -1) };
}

export function puzzles(): Record<keyof typeof SIZES, Puzzle[]> {
  const random = seeded(SEED);
  const distinct = new Map<string, Puzzle>();
  while (distinct.size < SIZES.train + SIZES.validation) {
    const puzzle = makePuzzle(random);
    if (puzzle) distinct.set(`${puzzle.numbers} ${puzzle.target}`, puzzle);
  }
  const all = [...distinct.values()];
  return { train: all.slice(0, SIZES.train), validation: all.slice(SIZES.train) };
}

const jsonl = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export function dataset(list: Puzzle[]): string {
  return jsonl(
    list.map(({ numbers, target }) => ({
      systemInstruction: { parts: [{ text: INSTRUCTION }] },
      contents: [{ role: 'user', parts: [{ text: `Reach ${target} with ${numbers.join(', ')}.` }] }],
      references: { numbers: numbers.join(' '), target: String(target) },
    })),
  );
}

/** Made-up responses for `rlft score`, some right, some wrong and some malformed. No model wrote them. */
export function madeUpResponses(list: Puzzle[], perPuzzle = 4): string {
  const random = seeded(SEED);
  const kinds: ((puzzle: Puzzle) => string)[] = [
    ({ solution }) => `This works. <answer>${solution}</answer>`,
    ({ solution }) => `<answer>${solution}</answer>`,
    ({ numbers }) => `Adding them comes close. <answer>${numbers.join(' + ')}</answer>`,
    ({ target }) => `<answer>${target}</answer>`,
    ({ solution }) => `The expression is ${solution}.`,
  ];
  return jsonl(
    list.flatMap((puzzle, index) =>
      Array.from({ length: perPuzzle }, () => ({
        example: index + 1,
        response: kinds[random(kinds.length)]!(puzzle),
      })),
    ),
  );
}

if (require.main === module) {
  for (const [name, list] of Object.entries(puzzles()))
    writeFileSync(join(__dirname, 'data', `${name}.jsonl`), dataset(list));
}
