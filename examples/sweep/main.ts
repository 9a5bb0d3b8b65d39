/** A grid of four Countdown jobs that share one upload and one reward service, and run in turn. Each costs money. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformOutput, TerraformStack } from 'cdktf';
import {
  AdapterSize,
  BaseModel,
  Dataset,
  Reward,
  RewardCode,
  RewardService,
  TuningJob,
} from 'cdktf-gemini-rlft';
import { join } from 'node:path';

const countdown = (path: string): string => join(__dirname, '../countdown', path);

const app = new App();
const stack = new TerraformStack(app, 'sweep');
new GoogleProvider(stack, 'google', { region: 'us-central1' });

const grader = new RewardService(stack, 'Grader', { code: RewardCode.node(countdown('reward.ts')) });
const shared = {
  model: BaseModel.GEMINI_3_5_FLASH,
  trainingData: Dataset.fromFile(countdown('data/train.jsonl')),
  validationData: Dataset.fromFile(countdown('data/validation.jsonl')),
  reward: Reward.cloudRun({ name: 'correct', service: grader }),
};

let previous: TuningJob | undefined;
for (const learningRateMultiplier of [1, 2]) {
  for (const [rank, adapterSize] of Object.entries({ 4: AdapterSize.FOUR, 16: AdapterSize.SIXTEEN })) {
    // Named by its settings, not its position, so that a new point in the grid renames no other.
    const id = `Rate${learningRateMultiplier}-Rank${rank}`;
    previous = new TuningJob(stack, id, {
      ...shared,
      hyperparameters: { epochCount: 1, learningRateMultiplier, adapterSize },
      startAfter: previous,
    });
    new TerraformOutput(stack, `${id}-state`, { value: previous.state });
  }
}

app.synth();
