/** What the parts of scoring hand to each other. */
import type { Content, Example, SingleRewardConfig } from '../spec/api';
import type { RewardKind } from '../spec/rewards';

/** One response to the example with this number, counted from 1. */
export interface Sample {
  readonly example: number;
  readonly response: Content;
}

/** Responses that can be read as a stream, and how many there are. */
export interface Responses {
  readonly count: number;
  read(): Iterable<Sample>;
}

export interface Examples {
  readonly count: number;
  /** Counts from 1. */
  get(number: number): Example;
}

/** What one reward made of one response. */
export interface Score {
  /** Before clipping. NaN when training would get none; a service's `failureReward` comes with an `error`. */
  readonly reward: number;
  readonly ms: number;
  readonly info?: string;
  readonly error?: string;
  /** The error is a reply that Google's HTTP contract does not allow. */
  readonly breach?: boolean;
  readonly extractionFailed?: boolean;
}

/** One way to compute one reward. */
export interface Scorer {
  /** Where the reward runs, for the reader. */
  readonly where: string;
  /** Each call leaves this machine, and may be billed. */
  readonly remote?: boolean;
  readonly timeoutSeconds?: number;
  /** Rejects only when no response at all can be scored. */
  score(example: Example, response: Content): Score | Promise<Score>;
  peakMemoryBytes?(): number | undefined;
  close?(): Promise<void>;
}

/** A reward of the job, with the means to compute it. */
export interface Component {
  readonly name: string;
  readonly kind: RewardKind;
  readonly weight: number;
  readonly config: SingleRewardConfig;
  readonly scorer: Scorer;
}

/** A reward of the job that cannot be computed here. */
export interface Unscored extends Pick<Component, 'name' | 'kind' | 'weight'> {
  /** The cause and the way out. */
  readonly reason: string;
}

/** What all the components made of one response. */
export interface Scored {
  /** Clipped and weighted. */
  readonly reward: number;
  /** In the order of the components. */
  readonly scores: readonly Score[];
}
