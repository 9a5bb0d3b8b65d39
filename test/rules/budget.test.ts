import { check, testCases, TOKEN, type Given } from './support';

// 110 steps x 512 samples x (4 + 2,000) tokens at $10 a million.
const ESTIMATE = 1128.65;
const lite = { request: { baseModel: 'gemini-3.1-flash-lite' } };

testCases<Given>(
  [
    [
      'budget/exceeded',
      { budget: { maxUsd: ESTIMATE } },
      { budget: { maxUsd: ESTIMATE - 0.01 } },
      '$1,128.65 is above',
    ],
    [
      'budget/exceeded',
      { budget: { maxUsd: 100, outputTokensPerSample: 96 } },
      { budget: { maxUsd: 100, outputTokensPerSample: 96, usdPerMillionTokens: 20 } },
      '56,320 samples x (4 input + 96 output tokens) at $20 per million',
    ],
    [
      'budget/exceeded',
      { budget: { maxUsd: 1 }, hyper: { stepCount: TOKEN } },
      { budget: { maxUsd: 1 }, hyper: { stepCount: '1' } },
      '$10.26',
    ],
    [
      'budget/price',
      { ...lite, budget: { maxUsd: 200, usdPerMillionTokens: 1 } },
      { ...lite, budget: { maxUsd: 200 } },
      'no price',
    ],
    ['budget/value', { budget: { maxUsd: TOKEN } }, { budget: { maxUsd: NaN } }, 'budget.maxUsd is NaN'],
    ['budget/value', { budget: null }, { budget: 500 }, 'budget is 500. It must be an object'],
  ],
  check,
);
