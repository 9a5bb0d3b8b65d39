import fc from 'fast-check';
import { callLine, lineSplitter } from '../../lib/runtime/node/protocol';
import { readRequest } from '../../lib/runtime/node/request';
import { REWARD_LIMITS } from '../../lib/spec/limits';
import {
  deadlineSeconds,
  MAX_TIMEOUT_SECONDS,
  requestTimeoutSeconds,
  runtimeEnvironment,
} from '../../lib/spec/service';

const seeded = { seed: 4, numRuns: 200 };

test('calls arrive whole, however the pipe cuts them', () => {
  const values = fc.array(fc.array(fc.string({ unit: 'binary' })), { minLength: 1 });
  const property = fc.property(values, fc.integer({ min: 1, max: 40 }), (bodies, size) => {
    const sent = bodies.flatMap((body, id) => callLine(id, Buffer.from(JSON.stringify(body, null, 1))));
    const bytes = Buffer.concat(sent);
    const linesOf = lineSplitter();
    const lines: string[] = [];
    for (let at = 0; at < bytes.length; at += size) lines.push(...linesOf(bytes.subarray(at, at + size)));
    expect(lines.map((line, id) => JSON.parse(line.slice(`${id} `.length)))).toEqual(bodies);
  });
  fc.assert(property, seeded);
});

test('a job id keeps its digits, whatever the response says', () => {
  const property = fc.property(fc.bigInt(0n, 2n ** 63n - 1n), fc.string(), (id, text) => {
    const response = JSON.stringify({ parts: [{ text: `${text},"tuningJobId":${id + 1n}}` }] });
    const body = `{"metadata":{"tuningJobId":${id}},"example":{},"response":${response}}`;
    expect(readRequest(body)).toMatchObject({ context: { tuningJobId: `${id}` } });
  });
  fc.assert(property, seeded);
});

test.each([0.1, 30, 100, MAX_TIMEOUT_SECONDS])(
  'a call of %d s is answered before anyone gives up',
  (seconds) => {
    expect(deadlineSeconds(seconds)).toBeGreaterThan(seconds);
    expect(requestTimeoutSeconds(seconds)).toBeGreaterThan(deadlineSeconds(seconds));
    expect(requestTimeoutSeconds(seconds)).toBeLessThan(REWARD_LIMITS.timeoutSeconds.cloudRun);
  },
);

test('a token reaches the runtime untouched, with the longest deadline', () => {
  const token = -1.8881545897087626e289;
  expect(
    runtimeEnvironment({ cpu: token, concurrency: 1, timeoutSeconds: token, failureReward: 0 }),
  ).toMatchObject({
    RLFT_CPU: `${token}`,
    RLFT_TIMEOUT_SECONDS: `${token}`,
    RLFT_DEADLINE_SECONDS: `${deadlineSeconds(MAX_TIMEOUT_SECONDS)}`,
  });
});
