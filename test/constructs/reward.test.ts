import { join } from 'node:path';
import {
  AutoraterScorer,
  Match,
  PythonCode,
  ResponseParser,
  Reward,
  type AutoraterOptions,
  type SingleReward,
} from '../../lib';
import { addJob, EXACT, synth } from '../support/app';
import { tempFolder } from '../support/files';

const CODE = 'def evaluate(example, response):\n    return 1.0\n';
const configOf = (reward: Reward, location?: string) =>
  synth((stack) => addJob(stack, { reward, location })).request().reinforcementTuningSpec.singleRewardConfig;

test('a string match always sends both rewards, a zero too', () => {
  const reward = Reward.stringMatch({
    name: 'r',
    match: Match.contains('a'),
    parser: ResponseParser.regex('A: (.*)'),
    wrongAnswerReward: 0,
  });

  expect(configOf(reward)).toEqual({
    rewardName: 'r',
    parseResponseConfig: { parseType: 'REGEX_EXTRACT', regexExtractExpression: 'A: (.*)' },
    stringMatchRewardScorer: {
      correctAnswerReward: 1,
      wrongAnswerReward: 0,
      stringMatchExpression: { matchOperation: 'PARTIAL_MATCH', expression: 'a' },
    },
  });
});

test('a JSON match', () => {
  expect(
    configOf(
      Reward.jsonMatch({
        name: 'r',
        keyName: 'city',
        match: Match.exact('Oslo'),
        parser: ResponseParser.identity(),
      }),
    ),
  ).toEqual({
    rewardName: 'r',
    parseResponseConfig: { parseType: 'IDENTITY' },
    stringMatchRewardScorer: {
      correctAnswerReward: 1,
      wrongAnswerReward: -1,
      jsonMatchExpression: {
        keyName: 'city',
        valueStringMatchExpression: { matchOperation: 'EXACT_MATCH', expression: 'Oslo' },
      },
    },
  });
});

describe('an autorater', () => {
  const judge = (options: Partial<AutoraterOptions>) =>
    Reward.autorater({
      name: 'r',
      model: 'gemini-3.5-flash',
      prompt: '{{response}}',
      scorer: AutoraterScorer.number(),
      ...options,
    });

  test('with a verdict', () => {
    const reward = judge({
      scorer: AutoraterScorer.exactMatch('Yes'),
      verdictParser: ResponseParser.regex('<v>(.*)</v>'),
      samplingCount: 2,
    });

    expect(configOf(reward).autoraterScorer).toEqual({
      autoraterPrompt: '{{response}}',
      autoraterConfig: { autoraterModel: expect.any(String), samplingCount: 2 },
      autoraterResponseParseConfig: { parseType: 'REGEX_EXTRACT', regexExtractExpression: '<v>(.*)</v>' },
      exactMatchScorer: { expression: 'Yes', correctAnswerReward: 1, wrongAnswerReward: -1 },
    });
  });

  test.each([
    [{}, 'projects/demo-project/locations/eu/publishers/google/models/gemini-3.5-flash'],
    [
      { location: 'global' },
      'projects/demo-project/locations/global/publishers/google/models/gemini-3.5-flash',
    ],
    [
      { model: 'gemini-2.5-flash' },
      'projects/demo-project/locations/europe-west4/publishers/google/models/gemini-2.5-flash',
    ],
    [{ model: 'projects/1/locations/us/endpoints/2' }, 'projects/1/locations/us/endpoints/2'],
  ])('%j is judged by %s', (options, name) => {
    expect(configOf(judge(options), 'europe-west4').autoraterScorer.autoraterConfig.autoraterModel).toBe(
      name,
    );
  });

  test('has no default judge', () =>
    expect(() => configOf(judge({ model: undefined }))).toThrow(/no default judge/));
});

describe('Python from a file', () => {
  const fromFile = (content: string | Uint8Array) =>
    Reward.codeExecution({
      name: 'r',
      code: PythonCode.fromFile(join(tempFolder({ 'r.py': content }), 'r.py')),
    });

  test.each([
    ['as it is', CODE],
    ['with a BOM and CRLF', `\ufeff${CODE.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${CODE}`, 'utf16le')],
  ])('%s', (_, content) =>
    expect(configOf(fromFile(content)).codeExecutionRewardScorer).toEqual({ pythonCodeSnippet: CODE }),
  );

  test('that is not UTF-8, too large or missing is refused', () => {
    expect(() => configOf(fromFile(Buffer.from('# \xe9\n', 'latin1')))).toThrow(
      /\[train\/Job\] .*r.py is not valid UTF-8/,
    );
    expect(() => configOf(fromFile('#'.repeat(600_000)))).toThrow(/larger than.*RewardCode.python/);
    expect(() => configOf(Reward.codeExecution({ name: 'r', code: PythonCode.fromFile('none.py') }))).toThrow(
      /none.py cannot be read/,
    );
  });
});

test('values of the wrong kind are named', () => {
  const nested = Reward.composite([
    { weight: 1, reward: Reward.composite([{ weight: 1, reward: EXACT }]) as SingleReward },
  ]);

  expect(() => configOf(nested)).toThrow(/Composites do not nest/);
  expect(() => configOf(Reward.stringMatch({ name: 'r', match: 'a' as never }))).toThrow(
    /match is missing or of the wrong kind/,
  );
  expect(() => configOf(Reward.cloudRun({ name: 'r', service: 'https://x' as never }))).toThrow(
    /Pass a RewardService/,
  );
});
