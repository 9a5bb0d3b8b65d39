/** Teaches Gemini the numbers game: reach a target from given numbers. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformOutput, TerraformStack } from 'cdktf';
import {
  BaseModel,
  Dataset,
  Match,
  Reward,
  RewardCode,
  RewardService,
  ThinkingLevel,
  TuningJob,
} from 'cdktf-gemini-rlft';
import { join } from 'node:path';

const app = new App();
const stack = new TerraformStack(app, 'countdown');

// With no project here, the provider takes GOOGLE_PROJECT.
new GoogleProvider(stack, 'google', { region: 'us-central1' });

const grader = new RewardService(stack, 'Grader', { code: RewardCode.node(join(__dirname, 'reward.ts')) });

const job = new TuningJob(stack, 'Countdown', {
  model: BaseModel.GEMINI_3_5_FLASH,
  trainingData: Dataset.fromFile(join(__dirname, 'data/train.jsonl')),
  validationData: Dataset.fromFile(join(__dirname, 'data/validation.jsonl')),
  hyperparameters: { epochCount: 3, batchSize: 32, samplesPerPrompt: 16, thinkingLevel: ThinkingLevel.HIGH },
  reward: Reward.composite([
    { weight: 0.9, reward: Reward.cloudRun({ name: 'correct', service: grader }) },
    {
      weight: 0.1,
      reward: Reward.stringMatch({ name: 'format', match: Match.regex('<answer>.+</answer>') }),
    },
  ]),
  rewardTests: [
    { example: 1, response: '<answer>(((6 * 25) + 4) + (3 * 9)) - 4</answer>', atLeast: 0.9 },
    { example: 1, response: '<answer>999</answer>', atMost: 0 },
  ],
});

new TerraformOutput(stack, 'job', { value: job.name });
new TerraformOutput(stack, 'state', { value: job.state });
new TerraformOutput(stack, 'endpoint', { value: job.endpointUrl });

app.synth();
