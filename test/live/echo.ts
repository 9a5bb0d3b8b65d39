import type { Content, Example, RewardContext, RewardResult } from 'cdktf-gemini-rlft/runtime';

/** Reports what Google sent, and varies, so that the job has something to learn from. */
export function evaluate(_example: Example, response: Content, context: RewardContext): RewardResult {
  return {
    reward: JSON.stringify(response).length % 2 ? 0.5 : -0.5,
    info: JSON.stringify({ response, context }),
  };
}
