import { Match, ResponseParser, Reward } from '../../lib';
import { addJob, synth } from '../support/app';

const regExp = /yes/i as unknown as string;

test.each([
  ['Match.regex', { match: Match.regex(regExp) }],
  ['ResponseParser.regex', { match: Match.exact('yes'), parser: ResponseParser.regex(regExp) }],
])('a RegExp given to %s is told to be a string', (_, options) => {
  const reward = Reward.stringMatch({ name: 'yes', ...options });
  expect(() => synth((stack) => addJob(stack, { reward }))).toThrow('pass the pattern as a string');
});
