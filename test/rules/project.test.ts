import { TuningProject } from '../../lib';
import { addJob, synth } from '../support/app';

test.each([
  ['before', []],
  ['after', ['project/unused']],
])('a TuningProject that is made %s the job', (order, rules) => {
  const { manifest } = synth((stack) => {
    if (order === 'after') addJob(stack);
    new TuningProject(stack, 'Project', { namespace: 'pinned' });
    if (order === 'before') addJob(stack);
  });

  expect(manifest().findings.map(({ rule }) => rule)).toEqual(rules);
});
