import fc from 'fast-check';
import { configHash, digestOf, stackLabel, trainingHash } from '../../lib/spec/hashes';
import { ownerLabel } from '../../lib/spec/labels';

const hashOf = (request: object, standIns = {}) =>
  trainingHash({ location: 'us-central1', attempt: 1, request, standIns });

test('the hashes are a stored format: these values must never change', () => {
  const config = {
    location: 'us-central1',
    attempt: 1,
    request: {
      baseModel: 'gemini-3.5-flash',
      spec: { uri: 'gs://a/b', list: [1, 0.5, 'é', true], empty: {} },
    },
    standIns: { 'spec.uri': 'content' },
  };

  expect([
    trainingHash(config),
    configHash({ ...config, uses: ['b', 'a'] }),
    stackLabel('app/default/train'),
    ownerLabel('app/default/train/My Job'),
  ]).toMatchInlineSnapshot(`
   [
     "fb9a6cf0433ca37503cf47cfa3787ee1",
     "38ed8c3398040e0a51de7ef40502cd7c",
     "2daafe96f57cfe9b617a73850362ad6a",
     "train-my-job--9b0ecd8e6dd5653b421ca901",
   ]
  `);
});

test('key order, line endings, nulls and the type of a number make no difference', () => {
  expect(hashOf({ a: 32, b: 'x\r\ny', c: null })).toBe(hashOf({ b: 'x\ny', a: '32' }));
});

test("Google's model is the same judge in any project, and a tuned endpoint is not", () => {
  const judge = (project: string, rest: string) =>
    hashOf({ model: `projects/${project}/locations/us/${rest}` });
  expect(judge('a', 'publishers/google/models/m')).toBe(judge('b', 'publishers/google/models/m'));
  expect(judge('a', 'endpoints/1')).not.toBe(judge('b', 'endpoints/1'));
});

test('a digest hashes like its text, and other texts do not', () => {
  const text = fc.string({ unit: 'binary' }).filter((each) => !each.includes('\r'));
  const property = fc.property(text, text, (a, b) => {
    expect(hashOf({ text: digestOf(a) })).toBe(hashOf({ text: a }));
    expect(hashOf({ text: a }) === hashOf({ text: b })).toBe(a === b);
  });
  fc.assert(property, { seed: 1 });
});

test('any job key gives a valid label, which is its own key', () => {
  const property = fc.property(fc.string({ unit: 'binary', maxLength: 200 }), (key) => {
    expect(ownerLabel(key)).toMatch(/^[a-z0-9-]{1,63}$/);
    expect(ownerLabel(ownerLabel(key))).toBe(ownerLabel(key));
  });
  fc.assert(property, { seed: 1 });
});
