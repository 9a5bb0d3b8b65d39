import { TerraformVariable } from 'cdktf';
import { AutoraterScorer, Reward } from '../../lib';
import { documentOf, reviewOf, toMarkdown } from '../../lib/review';
import { addJob, synth, type Build } from '../support/app';

const reward = Reward.autorater({
  name: 'tone',
  model: 'gemini-3.5-flash',
  prompt: 'Rate {{response}}',
  scorer: AutoraterScorer.number(),
});

/** The review of an unchanged app whose project comes from the environment. */
function unchanged(build: Build): string {
  const manifests = [synth(build, { provider: { project: undefined } }).manifest()];
  return toMarkdown(documentOf(reviewOf(manifests, { name: 'old', manifests })));
}

test("the lookup of the provider's project is no Terraform value of the user's", () => {
  const text = unchanged((stack) => addJob(stack, { reward }));
  expect(text).not.toMatch(/Terraform values|Only Terraform knows|Lookup/);
  expect(text).toContain('projects/PROJECT/locations/');
});

test('a variable beside it still counts, and our command is code', () => {
  const text = unchanged((stack) => {
    const batchSize = new TerraformVariable(stack, 'batch', { type: 'number' }).numberValue;
    addJob(stack, { reward, hyperparameters: { batchSize } });
  });
  expect(text).toMatch(/Depends on Terraform values[^]* run `cdktf diff`\.[^]*var\.batch/);
  expect(text).not.toContain('\\`');
});
