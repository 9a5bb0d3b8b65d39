import { EXACT_REWARD } from '../support/manifest';
import { check, judge, match, regexParser, report, testCases, TOKEN, weighted, type Given } from './support';

const named = (rewardName: unknown) => ({ ...EXACT_REWARD, rewardName });
const outcomes = (correctAnswerReward: unknown, wrongAnswerReward: unknown) =>
  match('EXACT_MATCH', 'x', { correctAnswerReward, wrongAnswerReward });
const regex = (pattern: unknown) => match('REGEX_CONTAINS', pattern);
const parsed = (pattern: string) => ({ ...EXACT_REWARD, parseResponseConfig: regexParser(pattern) });
const prompt = (autoraterPrompt: unknown) => judge({ autoraterPrompt });
const verdict = (expression: string, correctAnswerReward = 1) =>
  judge({
    parsedResponseConversionScorer: undefined,
    exactMatchScorer: { expression, correctAnswerReward, wrongAnswerReward: -1 },
  });
const json = (keyName: string, expression = '.*') =>
  match('', '', {
    stringMatchExpression: undefined,
    jsonMatchExpression: {
      keyName,
      valueStringMatchExpression: { matchOperation: 'REGEX_CONTAINS', expression },
    },
  });
const service = (cloudRunUri: unknown) => ({ rewardName: 'run', cloudRunRewardScorer: { cloudRunUri } });

testCases<unknown>(
  [
    ['reward/value', weighted(TOKEN, 0.5), weighted(1, '2'), 'Reward "r1": weight is the string "2"'],
    ['reward/value', regex(TOKEN), regex(/a+/), 'expression is an object. It must be a string'],
    ['reward/value', named(TOKEN), named(undefined), 'rewardName is missing'],
    ['reward/count', weighted(...Array(16).fill(1)), weighted(...Array(17).fill(1)), '17 rewards'],
    ['reward/count', weighted(1), [], '0 rewards'],
    ['reward/name', named('exact answer'), named('a/b'), 'no slash'],
    ['reward/name', named('a'), named(''), 'needs another name'],
    ['reward/duplicate-name', weighted(1, 1), [...weighted(1), ...weighted(2)], '"r0" appears 2 times'],
    ['reward/weight', weighted(9, 0.1), weighted(1, -1), 'weight -1'],
    ['reward/weight', weighted(1), weighted(0, 0), 'Every weight is 0'],
    ['reward/zero-weight', weighted(1, 1e-9), weighted(1, 0), '"r1" has weight 0'],
    ['reward/range', outcomes(1, -1), outcomes(10, 0), 'correctAnswerReward 10'],
    ['reward/range', verdict('Yes'), verdict('Yes', 2), 'clips'],
    ['reward/order', outcomes(0, -0.5), outcomes(-1, 1), 'not to match'],
    ['reward/order', outcomes(TOKEN, 1), outcomes(1, 1), 'teaches nothing'],
    ['reward/regex', regex('(?is)\\pL+(a)(b)\\z'), regex('a(?=b)'), 'no lookahead'],
    ['reward/regex', regex('\\b{{references.answer}}\\b'), regex('(a)\\1'), 'no backreferences'],
    ['reward/regex', parsed('\\d+'), parsed('(?<=is )\\d+'), 'lookbehind'],
    ['reward/regex', json('k', '\\('), json('k', '('), 'missing closing )'],
    ['reward/regex', parsed('a'), parsed(''), 'empty regex'],
    [
      'reward/regex',
      judge(),
      judge({ autoraterResponseParseConfig: regexParser('[') }),
      'parses the verdict',
    ],
    ['reward/regex-groups', parsed('(?:a|b)(c)'), parsed('(a|b)(c)'), '2 capture groups'],
    ['reward/always-matches', regex('^\\d*$'), regex('\\d*'), 'every response'],
    ['reward/always-matches', match('EXACT_MATCH', ''), match('PARTIAL_MATCH', ''), 'every response'],
    ['reward/json-key', json('answer'), json('result.answer'), 'top-level'],
    [
      'reward/missing-reference',
      match('PARTIAL_MATCH', 'is {{references.answer}}'),
      match('EXACT_MATCH', '{{references.Answer}}'),
      'no example of data/train.jsonl has. They have "answer".',
    ],
    [
      'reward/missing-reference',
      prompt('{{response}}{{references.answer}}'),
      prompt('{{response}}{{references.rubric}}'),
      'rubric',
    ],
    [
      'reward/missing-reference',
      verdict('{{references.answer}}'),
      verdict('{{references.constructor}}'),
      'constructor',
    ],
    ['reward/placeholder', regex('a{2}'), regex('{{ references.answer }}'), 'Write {{references.answer}}'],
    [
      'reward/placeholder',
      regex('\\{{{references.answer}}}'),
      regex('{references.answer}'),
      'Write {{references.answer}}',
    ],
    ['reward/placeholder', verdict('Yes'), match('EXACT_MATCH', '{{response}}'), 'Use {{references.KEY}}'],
    ['reward/placeholder', parsed('a'), parsed('{{references.answer}}'), 'no reference in a parser'],
    [
      'reward/placeholder',
      prompt('{{system_instruction}} {{prompt}} {{response}} Reply as {{"score": 1}}.'),
      prompt('{{systemInstruction}} {{response}}'),
      'Write {{system_instruction}}',
    ],
    ['reward/judge-response', prompt(TOKEN), prompt('Rate {{prompt}}'), 'never sees'],
    [
      'reward/judge-model',
      judge({}, { autoraterModel: 'projects/1/locations/us/endpoints/2' }),
      judge({}, { autoraterModel: 'gemini-3.5-flash' }),
      'cannot resolve',
    ],
    ['reward/sampling-count', judge({}, { samplingCount: 32 }), judge({}, { samplingCount: 33 }), '1 to 32'],
    ['reward/service-url', service('https://grader-abc.a.run.app'), service('grader.run.app'), 'HTTPS'],
    [
      'reward/service-url',
      service('http://127.0.0.1:8080/x'),
      service('http://localhost.example.com'),
      'HTTPS',
    ],
  ],
  (reward) => check({ reward }),
);

const none = { count: 0, lines: [] };

test('a reference that some examples lack is reported with their lines and the key that they have', () => {
  const references = [
    { key: 'Answer', missing: { count: 397, lines: [1] }, empty: none, regexSyntax: none },
    { key: 'answer', missing: { count: 3, lines: [17, 88, 301] }, empty: none, regexSyntax: none },
  ];
  expect(check({ training: report({ references }) })).toEqual([
    {
      rule: 'reward/missing-reference',
      severity: 'error',
      line: 17,
      message: expect.stringContaining(
        'Reward "correct" reads {{references.answer}}, which 3 of 400 examples lack: data/train.jsonl lines 17, 88, 301. They have "Answer".',
      ),
    },
  ]);
});

const validation = report({
  source: 'v.jsonl',
  references: [{ key: 'answer', missing: none, empty: none, regexSyntax: { count: 9, lines: [2, 3] } }],
});

testCases<unknown>(
  [
    [
      'reward/regex-reference',
      EXACT_REWARD,
      regex('^{{references.answer}}$'),
      'v.jsonl lines 2, 3 and 7 more',
    ],
  ],
  (reward) => check({ reward, validation }),
);

const withEmpty = (key: string): Given => {
  const reference = { key, missing: none, empty: { count: 2, lines: [4, 9] }, regexSyntax: none };
  return {
    training: report({
      references: [reference, ...report().references.filter((other) => other.key !== key)],
    }),
  };
};

testCases<Given>(
  [
    ['reward/empty-reference', withEmpty('hint'), withEmpty('answer'), 'is empty in 2 of 400 examples'],
    [
      'reward/regex-backspace',
      { reward: match('REGEX_CONTAINS', '\\byes\\b') },
      { reward: match('REGEX_CONTAINS', '\byes\b') },
      "write '\\\\b'",
    ],
  ],
  check,
);
