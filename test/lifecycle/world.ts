/** The lifecycle program against the local cloud, in virtual time, driven the way Terraform drives it. */
import { GoogleClient } from '../../lib/google/client';
import type { Clock } from '../../lib/google/clock';
import type { Transport } from '../../lib/google/transport';
import { runCommand, type Command } from '../../lib/lifecycle/commands';
import { UserError } from '../../lib/spec/errors';
import { LocalCloud, PROJECT } from '../local-cloud';

/** Time jumps to the next sleeper whenever nothing else can run. */
export class VirtualClock implements Clock {
  private time = 0;
  private readonly sleepers: { at: number; wake: () => void }[] = [];
  now = () => this.time;

  sleep(ms: number): Promise<void> {
    setImmediate(() => {
      const next = this.sleepers.sort((a, b) => a.at - b.at).shift()!;
      this.time = Math.max(this.time, next.at);
      next.wake();
    });
    return new Promise((wake) => this.sleepers.push({ at: this.time + ms, wake }));
  }
}

export const DATA = 'gs://data/train.jsonl';
export const CREATE = /^POST .*tuningJobs$/;
export const LIST = /^GET .*tuningJobs$/;
export const CANCEL = /:cancel$/;
export const VALIDATE = /:validateReinforcementTuningReward$/;

export const examples = (...answers: string[]) =>
  answers
    .map((answer) => ({
      contents: [{ role: 'user', parts: [{ text: `Say ${answer}.` }] }],
      references: { answer },
    }))
    .map((example) => `${JSON.stringify(example)}\n`)
    .join('');

export const MATCH_REWARD = {
  rewardName: 'exact',
  stringMatchRewardScorer: {
    correctAnswerReward: 1,
    wrongAnswerReward: -1,
    stringMatchExpression: { matchOperation: 'EXACT_MATCH', expression: '{{references.answer}}' },
  },
};

export const DEFAULTS = {
  construct: 'Job',
  app: 'app',
  jobKey: undefined as string | undefined,
  location: 'us-central1',
  attempt: 1,
  replacePolicy: 'WHEN_FINISHED',
  batchSize: 32 as number | string,
  content: 'content-1' as string | undefined,
  service: 'grader',
  reward: MATCH_REWARD as object,
  request: {} as object,
  rewardTests: [] as object[],
  acknowledge: [] as object[],
  waitsFor: [] as object[],
  siblings: [] as string[],
  connection: {},
  waitTimeoutMinutes: undefined as number | undefined,
};
export type Config = Partial<typeof DEFAULTS>;

export class World {
  readonly clock = new VirtualClock();
  readonly cloud = new LocalCloud(this.clock);
  readonly lines: string[] = [];
  env: NodeJS.ProcessEnv = this.cloud.env;
  private deployments = 0;

  constructor() {
    this.cloud.setup.prepare();
    this.cloud.storage.put(DATA, examples('one', 'two', 'three'));
  }

  get jobs() {
    return this.cloud.tuning.jobs;
  }

  get states(): string[] {
    return this.jobs.map((job) => job.state.replace('JOB_STATE_', ''));
  }

  get log(): string {
    return this.lines.join('\n');
  }

  count(call: RegExp): number {
    return this.cloud.calls.filter(({ method, path }) => call.test(`${method} ${path}`)).length;
  }

  newDeploymentId(): string {
    return `deployment-${++this.deployments}`;
  }

  /** Runs one command. With `kill`, its process dies at that call, before or after the call takes effect. */
  run(command: Command, input: object, kill?: Kill): Promise<any> {
    return new Promise((resolve, reject) => {
      let calls = 0;
      let dead = false;
      const never = new Promise<never>(() => {});
      const transport: Transport = async (request) => {
        if (dead) return never;
        if (++calls !== kill?.call) return this.cloud.transport(request);
        dead = true;
        if (kill.after) await this.cloud.transport(request).catch(() => {});
        reject(new Killed());
        return never;
      };
      const host = (connection: object) => ({
        client: new GoogleClient({ connection, env: this.env, clock: this.clock, transport }),
        log: (line: string) => void this.lines.push(line),
      });
      runCommand(command, JSON.parse(JSON.stringify(input)), host).then(resolve, reject);
    });
  }
}

export interface Kill {
  readonly call: number;
  readonly after: boolean;
}

export class Killed extends Error {}

export type Outcome =
  | { status: 'refused' | 'failed' | 'killed'; message: string; outputs?: undefined }
  | { status: 'deployed'; message?: undefined; outputs: Record<string, string> };

/** One construct with its Terraform state. */
export class Stack {
  /** The guard's id. */
  deployment?: string;
  /** The triggers of a launch that finished; undefined when it is absent or tainted. */
  launched?: string;
  private guarded?: object;

  constructor(private readonly world: World) {}

  plan(config: Config = {}): Promise<Record<string, string>> {
    const { job, context, uses } = this.describe(config);
    return this.world.run('before', { ...job, ...context, uses });
  }

  /** The input of launch, wait and after. */
  async input(config: Config = {}) {
    const { job, context, settings } = this.describe(config);
    const { configHash } = await this.plan(config);
    this.deployment ??= this.world.newDeploymentId();
    this.guarded = { ...context, project: job.project, location: job.location, jobKey: job.jobKey };
    const { waitsFor, rewardTests, acknowledge, waitTimeoutMinutes } = settings;
    const triggers = { ...job, configHash, deployment: this.deployment, waitsFor };
    return { job: triggers, context, gate: { rewardTests, acknowledge, files: {} }, waitTimeoutMinutes };
  }

  /** With `blind`, the plan's preconditions are not checked, as when a token pushes them to the apply. */
  async deploy(
    config: Config = {},
    { kill, blind }: { kill?: Kill; blind?: boolean } = {},
  ): Promise<Outcome> {
    const { refusal } = await this.plan(config);
    if (refusal && !blind) return { status: 'refused', message: refusal };
    const input = await this.input(config);
    if (this.launched !== JSON.stringify(input.job)) {
      this.launched = undefined;
      const failure = await attempt(this.world.run('launch', input, kill));
      if (failure) return failure;
      this.launched = JSON.stringify(input.job);
    }
    const outputs = await this.world.run('after', input);
    return outputs.error ? { status: 'failed', message: outputs.error } : { status: 'deployed', outputs };
  }

  /** Undefined when it worked. */
  async destroy(kill?: Kill): Promise<Outcome | undefined> {
    if (!this.deployment) return undefined;
    this.launched = undefined;
    const failure = await attempt(
      this.world.run('guard', { job: this.guarded, deployment: this.deployment }, kill),
    );
    if (!failure) this.deployment = undefined;
    return failure;
  }

  private describe(config: Config) {
    const settings = { ...DEFAULTS, ...config };
    const { app, construct, location, attempt, replacePolicy, batchSize, content, connection } = settings;
    const stackKey = `${app}/default/train`;
    const jobKey = settings.jobKey ?? `${stackKey}/${construct}`;
    const request = {
      baseModel: 'gemini-3.5-flash',
      tunedModelDisplayName: construct,
      reinforcementTuningSpec: {
        trainingDatasetUri: DATA,
        hyperParameters: { batchSize },
        singleRewardConfig: settings.reward,
      },
      ...settings.request,
    };
    const standIns = { 'reinforcementTuningSpec.trainingDatasetUri': content };
    const stackJobKeys = [jobKey, ...settings.siblings.map((sibling) => `${stackKey}/${sibling}`)];
    return {
      settings,
      job: { project: PROJECT, jobKey, replacePolicy, location, attempt, request, standIns },
      context: {
        path: `train/${construct}`,
        projectNumber: this.world.cloud.project().number,
        connection,
        stackKey,
        stackJobKeys,
      },
      uses: [`service ${app}-${settings.service}`],
    };
  }
}

async function attempt(running: Promise<unknown>): Promise<Outcome | undefined> {
  try {
    await running;
    return undefined;
  } catch (error) {
    if (error instanceof Killed) return { status: 'killed', message: '' };
    if (error instanceof UserError) return { status: 'failed', message: error.message };
    throw error;
  }
}

/** A prepared project, and a stack that has not been deployed. */
export function fresh() {
  const world = new World();
  return { world, cloud: world.cloud, stack: new Stack(world) };
}

/** The same, after a deploy that started a job. */
export async function running(config: Config = {}) {
  const parts = fresh();
  const { outputs, message } = await parts.stack.deploy(config);
  if (!outputs) throw new Error(message);
  return { ...parts, name: outputs.name! };
}
