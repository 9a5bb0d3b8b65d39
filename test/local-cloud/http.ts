/** Requests, replies and errors, in the shapes that Google's APIs use. */

// The stand-in checks bodies itself, field by field, so they are untyped here.
export type Json = any;

export interface RawRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Record<string, string | string[] | undefined>;
  readonly body: Buffer;
}

export interface Request extends RawRequest {
  readonly path: string;
  readonly query: URLSearchParams;
  /** The route's groups, decoded. */
  readonly params: Record<string, string>;
  readonly json: Json;
  /** The email of the caller. */
  readonly caller: string;
}

export class Reply {
  constructor(
    readonly status: number,
    readonly body: Buffer,
    readonly headers: Record<string, string> = { 'content-type': 'application/json' },
  ) {}

  static json(value: Json, status = 200): Reply {
    return new Reply(status, Buffer.from(JSON.stringify(value ?? {})));
  }
}

const STATUS_NAMES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  409: 'ABORTED',
  412: 'FAILED_PRECONDITION',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  503: 'UNAVAILABLE',
};

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly reason?: string,
    readonly metadata?: Json,
  ) {
    super(message);
  }

  reply(): Reply {
    const details = this.reason && [
      { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: this.reason, metadata: this.metadata },
    ];
    const error = { code: this.status, message: this.message, status: STATUS_NAMES[this.status], details };
    return Reply.json({ error }, this.status);
  }
}

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new ApiError(404, `${what} was not found.`);
  return value;
}

/** One page of a list, never larger than `most`. An empty list is `{}`. */
export function page(request: Request, key: string, items: Json[], most: number): Json {
  const start = Number(request.query.get('pageToken') ?? 0);
  const end = start + Math.min(most, Number(request.query.get('pageSize')) || most);
  return {
    ...(items.length > start && { [key]: items.slice(start, end) }),
    ...(items.length > end && { nextPageToken: String(end) }),
  };
}
