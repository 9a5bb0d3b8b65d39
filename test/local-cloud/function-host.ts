export interface FunctionSource {
  readonly archive: Buffer;
  /** Such as `nodejs24` or `python313`. */
  readonly runtime: string;
  readonly entryPoint: string;
  readonly environment: Record<string, string>;
}

export interface RunningFunction {
  readonly url: string;
  stop(): Promise<void>;
}

export declare function startFunction(source: FunctionSource): Promise<RunningFunction>;
