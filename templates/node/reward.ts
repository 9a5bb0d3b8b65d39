import { responseText, type Content, type Example } from 'cdktf-gemini-rlft/runtime';

export function evaluate(example: Example, response: Content): number {
  // Only the last answer counts, so that listing many gains nothing.
  const answer = [...responseText(response).matchAll(/<answer>(\d+)<\/answer>/g)].at(-1)?.[1];
  return answer !== undefined && answer === example.references?.answer ? 1 : -1;
}
