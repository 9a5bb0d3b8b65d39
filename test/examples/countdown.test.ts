import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BadExpression, calculate } from '../../examples/countdown/arithmetic';
import { dataset, puzzles } from '../../examples/countdown/generate';
import { evaluate } from '../../examples/countdown/reward';
import { ROOT } from '../support/files';

const score = (numbers: string, target: number, text: string) =>
  (
    evaluate({ contents: [], references: { numbers, target: String(target) } }, { parts: [{ text }] }) as {
      reward: number;
    }
  ).reward;

test("the committed data is the generator's, and the reward accepts each puzzle's solution", () => {
  const { train, validation } = puzzles();

  expect([train.length, validation.length]).toEqual([400, 100]);
  for (const [name, list] of Object.entries({ train, validation })) {
    expect(readFileSync(join(ROOT, `examples/countdown/data/${name}.jsonl`), 'utf8')).toBe(dataset(list));
    expect(
      list.filter(
        ({ numbers, target, solution }) =>
          score(numbers.join(' '), target, `<answer>${solution}</answer>`) !== 1,
      ),
    ).toEqual([]);
  }
});

test.each([
  ['<answer>8 / (3 - 8 / 3)</answer>', 1],
  ['<answer>3 + 3</answer> or rather <answer>8*3</answer>', 1],
  ['<answer>8*3</answer> or rather <answer>3 + 3</answer>', -0.5],
  ['<answer>24</answer>', -1],
  ['<answer>8 + 8 + 8</answer>', -1],
  ['<answer>8 / (3 - 3)</answer>', -1],
  ['<answer>process.exit()</answer>', -1],
  [`<answer>${'('.repeat(1e5)}</answer>`, -1],
  ['8 * 3', -1],
])('reaching 24 with 8 8 3 3, case %#', (text, reward) => expect(score('8 8 3 3', 24, text)).toBe(reward));

test('the parser keeps precedence, and any other text is a BadExpression', () => {
  const sums = fc.array(fc.array(fc.nat(99), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 5 });
  const agrees = fc.property(sums, (terms) => {
    const [first, ...rest] = terms.map((factors) => factors.reduce((a, b) => a * b));
    const { value } = calculate(terms.map((factors) => factors.join('*')).join(' - '));
    expect(value).toEqual({ top: BigInt(rest.reduce((a, b) => a - b, first!)), bottom: 1n });
  });
  const neverCrashes = fc.property(fc.string({ unit: fc.constantFrom(...'012()+-*/ x.') }), (text) => {
    try {
      calculate(text);
    } catch (error) {
      expect(error).toBeInstanceOf(BadExpression);
    }
  });
  for (const property of [agrees, neverCrashes]) fc.assert(property as never, { seed: 1 });
});
