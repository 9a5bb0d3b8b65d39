import { EXACT_REWARD } from '../support/manifest';
import {
  check,
  judge,
  regexParser,
  report,
  rulesOf,
  testCases,
  TOKEN,
  weighted,
  type Given,
} from './support';

const tests = (test: object, reward?: unknown): Given => ({
  rewardTests: [{ example: 2, response: '4', ...test }],
  reward,
});
const mixed = [
  { weight: 3, rewardConfig: EXACT_REWARD },
  { weight: 1, rewardConfig: judge() },
];
const parsed = { ...EXACT_REWARD, parseResponseConfig: regexParser('= (\\d+)') };

testCases<Given>(
  [
    [
      'reward-test/value',
      tests({ example: TOKEN, atLeast: 1 }),
      tests({ example: 0, atLeast: 1 }),
      'rewardTests[0].example is 0',
    ],
    ['reward-test/value', tests({ atMost: 1 }), tests({ atMost: 1, atleast: 1 }), 'Write atLeast'],
    [
      'reward-test/example',
      tests({ example: 400, atLeast: 1 }),
      tests({ example: 401, atLeast: 1 }),
      'Use 1 to 400',
    ],
    ['reward-test/bounds', tests({ atLeast: 0 }), tests({}), 'no bound'],
    ['reward-test/bounds', tests({ atLeast: 1, atMost: 1 }), tests({ atLeast: 1, atMost: 0 }), 'Swap them'],
    ['reward-test/bounds', tests({ atLeast: TOKEN }), tests({ atLeast: 90 }), 'atLeast 90'],
    [
      'reward-test/failed',
      tests({ atLeast: 1 }),
      tests({ response: '5', atLeast: 0 }),
      'earns -1, below atLeast 0',
    ],
    [
      'reward-test/failed',
      tests({ response: '5', atMost: -1 }),
      tests({ atMost: 0 }),
      'earns 1, above atMost 0',
    ],
    [
      'reward-test/failed',
      tests({ response: '2 + 2 = 4', atLeast: 1 }, parsed),
      tests({ atLeast: 1 }, parsed),
      'parser finds nothing',
    ],
    [
      'reward-test/failed',
      tests({ response: '5', atLeast: -0.5 }, mixed),
      tests({ response: '5', atLeast: -0.4 }, mixed),
      'earns at most -0.5',
    ],
    [
      'reward-test/failed',
      tests({ atMost: 0 }, weighted(TOKEN, 1)),
      tests({ atMost: 0 }, weighted(0.1, 0.2)),
      '"r0" gives 1 and "r1" gives 1',
    ],
  ],
  check,
);

test('examples are not counted in a dataset that lost lines', () => {
  const findings = [{ rule: 'dataset/invalid-json', severity: 'error', message: 'Line 1.' } as const];
  expect(rulesOf(check({ ...tests({ atMost: 0 }), training: report({ findings }) }))).toEqual([
    'dataset/invalid-json',
  ]);
});
