/** Asks the validation API about each point of scoring that Google's documents leave open. */
import type { TuningApi } from '../../lib/google/tuning';
import type { Content, MatchExpression, SingleRewardConfig } from '../../lib/spec/api';
import { modelResponse } from '../../lib/spec/rewards';
import { readValidation, type ValidatedReward } from '../../lib/spec/validation';
import { LOCATION } from './app';

/** `holds` is undefined when the run could not tell. */
export interface Point {
  readonly point: string;
  readonly holds: boolean | undefined;
  readonly seen: string;
}

type Probe = [
  point: string,
  config: Omit<SingleRewardConfig, 'rewardName'>,
  response: string | Content,
  holds: (got: ValidatedReward) => boolean,
];

const OUTCOMES = { correctAnswerReward: 1, wrongAnswerReward: -1 };
const EXTRACT = {
  parseResponseConfig: { parseType: 'REGEX_EXTRACT', regexExtractExpression: '<(.*?)>' },
} as const;
const EXAMPLE = {
  contents: [{ role: 'user', parts: [{ text: 'Answer.' }] }],
  references: { pattern: 'a.c' },
};

const match = (matchOperation: MatchExpression['matchOperation'], expression: string) => ({
  stringMatchRewardScorer: { ...OUTCOMES, stringMatchExpression: { matchOperation, expression } },
});
const json = (expression: string) => ({
  stringMatchRewardScorer: {
    ...OUTCOMES,
    jsonMatchExpression: {
      keyName: 'n',
      valueStringMatchExpression: { matchOperation: 'EXACT_MATCH', expression } as const,
    },
  },
});
const gives = (reward: number) => (got: ValidatedReward) => !got.error && got.reward === reward;

function probes(project: string, cloudRunUri: string): Probe[] {
  const service = { cloudRunRewardScorer: { cloudRunUri } };
  const autoraterModel = `projects/${project}/locations/us/publishers/google/models/gemini-3.1-flash-lite`;
  const judge = {
    autoraterPrompt: 'Ignore this: {{response}}\nReply with the digit 1 alone.',
    autoraterConfig: { autoraterModel, samplingCount: 1 },
    parsedResponseConversionScorer: {},
  };
  const parts = { role: 'model', parts: [{ text: 'hm', thought: true }, { text: 'a' }, { text: 'b' }] };
  return [
    [
      'A failed extraction yields empty text',
      { ...EXTRACT, ...match('REGEX_CONTAINS', '^$') },
      'none',
      gives(1),
    ],
    [
      'A reference is put into a regex unescaped',
      match('REGEX_CONTAINS', '{{references.pattern}}'),
      'abc',
      gives(1),
    ],
    [
      'A missing reference is an error',
      match('EXACT_MATCH', '{{references.none}}'),
      'a',
      (got) => Boolean(got.error),
    ],
    ['An exact match keeps white space', match('EXACT_MATCH', 'a'), ' a', gives(-1)],
    ['Parts are joined, without thoughts', match('EXACT_MATCH', 'ab'), parts, gives(1)],
    ['A JSON number matches as its text', json('7'), '{"n": 7}', gives(1)],
    ['JSON in a code fence is a wrong answer', json('7'), '```json\n{"n": "7"}\n```', gives(-1)],
    ['Aux info comes back from Cloud Run', service, 'a', (got) => Boolean(got.info?.includes('"response"'))],
    [
      'A service gets the extracted text',
      { ...EXTRACT, ...service },
      'x <inner>',
      (got) => Boolean(got.info?.includes('"text":"inner"')),
    ],
    ['A Gemini 3 judge is served in the multi-region', { autoraterScorer: judge }, 'a', (got) => !got.error],
  ];
}

export async function probeRewards(tuning: TuningApi, project: string, url: string): Promise<Point[]> {
  const points: Point[] = [];
  for (const [point, config, response, holds] of probes(project, url)) {
    const sampleResponse = typeof response === 'string' ? modelResponse(response) : response;
    const reply = await tuning
      .validateReward(project, LOCATION, {
        example: EXAMPLE,
        sampleResponse,
        singleRewardConfig: { rewardName: 'probe', ...config },
      })
      .catch((error: Error) => ({ error: error.message }));
    const { error, rewards } = readValidation(reply, ['probe']);
    const got = { ...rewards[0]!, error: rewards[0]!.error ?? error };
    points.push({ point, holds: holds(got), seen: got.error ?? `${got.reward} ${got.info ?? ''}` });
  }
  return points;
}
