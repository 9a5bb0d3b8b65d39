import { checkProps } from '../../lib/rules';

const KEYS = { budget: true, labels: true };
const rulesOf = (given: object, closed?: boolean) =>
  checkProps('Job', given, KEYS, closed).map(({ rule }) => rule);

test('known props pass', () => expect(rulesOf({ budget: 1, labels: undefined })).toEqual([]));

test('a near miss of a prop that is unset is misspelled', () => {
  expect(checkProps('Job', { budgets: 1 }, KEYS)).toEqual([
    { rule: 'props/misspelled', severity: 'error', message: 'Job has no prop "budgets". Write budget.' },
  ]);
});

test('any other is unknown, unless the set is closed', () => {
  expect(rulesOf({ team: 1, labels: {}, label: 1 })).toEqual(['props/unknown', 'props/unknown']);
  expect(rulesOf({ team: 1 }, true)).toEqual(['props/misspelled']);
});
