import type { RpcStatus, ValidateRewardResponse } from './api';
import { markedFailure } from './rewards';

export interface ValidatedReward {
  readonly name: string;
  readonly reward: number;
  readonly info?: string;
  /** Why there is no reward to trust: Google's error, a NaN, or a failure that our runtime marked. */
  readonly error?: string;
}

export interface Validation {
  readonly overall: number;
  /** A fault of the whole call. */
  readonly error?: string;
  readonly rewards: ValidatedReward[];
}

const NOT_A_NUMBER = 'the reward is NaN';

function describe(status: RpcStatus | undefined): string | undefined {
  return status?.message || (status?.code ? `error code ${status.code}` : undefined);
}

/** Reads a validation reply for the rewards called `names`. */
export function readValidation(reply: ValidateRewardResponse, names: readonly string[]): Validation {
  const overall = Number(reply.overallReward ?? 0);
  const rewards = names.map((name): ValidatedReward => {
    const details = reply.rewardInfoDetails?.[name];
    // A lone reward may come with no details at all.
    const fallback = details || names.length > 1 ? 0 : overall;
    const reward = Number(details?.reward ?? reply.rewardDetails?.[name] ?? fallback);
    const info = details?.userRequestedAuxInfo;
    const failure = markedFailure(info);
    const error =
      describe(details?.errorStatus) ??
      (failure === undefined ? undefined : `the service answered with its failureReward: ${failure}`) ??
      (Number.isNaN(reward) ? NOT_A_NUMBER : undefined);
    return { name, reward, info, error };
  });
  const unexplained = Number.isNaN(overall) && !rewards.some((reward) => reward.error);
  return {
    overall,
    rewards,
    error: describe(reply.errorStatus) ?? (reply.error || (unexplained ? NOT_A_NUMBER : undefined)),
  };
}
