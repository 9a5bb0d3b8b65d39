import { responseText, type Content, type Example, type RewardResult } from 'cdktf-gemini-rlft/runtime';
import { BadExpression, calculate } from './arithmetic';

/** 1 for reaching the target, -0.5 for a legal miss, and -1 for anything else. */
export function evaluate(example: Example, response: Content): RewardResult {
  const { numbers = '', target = '' } = example.references ?? {};
  // Only the last answer counts, so that listing many gains nothing.
  const answer = [...responseText(response).matchAll(/<answer>([^<]*)<\/answer>/g)].at(-1)?.[1];
  if (answer === undefined) return { reward: -1, info: 'no <answer> tag' };

  try {
    const { value, numbers: used } = calculate(answer);
    const unused = numbers.split(' ').map(Number);
    for (const number of used) {
      if (!unused.includes(number)) return { reward: -1, info: `${number} is not available` };
      unused.splice(unused.indexOf(number), 1);
    }
    const reached = value.top === BigInt(target) * value.bottom;
    return reached ? { reward: 1, info: 'correct' } : { reward: -0.5, info: 'misses the target' };
  } catch (error) {
    if (error instanceof BadExpression) return { reward: -1, info: error.message };
    throw error;
  }
}
