import { ApiError, type Reply } from './http';

export interface Fault {
  /** Matched against `METHOD /path`. */
  readonly on: RegExp;
  /** Matching calls to let through first. */
  skip?: number;
  /** How many calls to spoil. One by default. */
  times?: number;
  /** Whether the call takes effect before the fault strikes. */
  readonly afterEffect?: boolean;
  /** Runs at the moment of the fault, for example to kill the caller or to end a job. */
  readonly run?: () => unknown;
  /** Answer with this status, or break the connection. With neither, the call goes on. */
  readonly answer?: number | 'drop';
  readonly message?: string;
}

export class DroppedConnection extends Error {}

/** Spoils chosen calls. */
export class Faults {
  private faults: Fault[] = [];

  add(fault: Fault): void {
    this.faults.push({ ...fault });
  }

  clear(): void {
    this.faults = [];
  }

  async around(call: string, serve: () => Promise<Reply>): Promise<Reply> {
    const fault = this.take(call);
    if (!fault) return serve();
    const reply = fault.afterEffect ? await serve() : undefined;
    await fault.run?.();
    if (fault.answer === 'drop') throw new DroppedConnection('socket hang up');
    if (fault.answer) return new ApiError(fault.answer, fault.message ?? 'An injected fault.').reply();
    return reply ?? serve();
  }

  private take(call: string): Fault | undefined {
    for (const fault of this.faults) {
      if (fault.times === 0 || !fault.on.test(call)) continue;
      if (fault.skip) {
        fault.skip--;
      } else {
        fault.times = (fault.times ?? 1) - 1;
        return fault;
      }
    }
    return undefined;
  }
}
