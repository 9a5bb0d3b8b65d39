/** How plain data marks a value that Terraform will only know later. */

const UNKNOWN = 'rlft:unknown';

/** Holds the Terraform template that gives the value, such as `${var.epochs}`. */
export interface Unknown {
  readonly [UNKNOWN]: string;
}

export type Maybe<T> = T | Unknown;

/** `T`, in which any string, number or boolean may be unknown. */
export type Unresolved<T> = T extends string | number | boolean
  ? T | Unknown
  : T extends object
    ? { readonly [K in keyof T]: Unresolved<T[K]> }
    : T;

export function unknown(expression: string): Unknown {
  return { [UNKNOWN]: expression };
}

export function isUnknown(value: unknown): value is Unknown {
  return typeof value === 'object' && value !== null && UNKNOWN in value;
}

/** The value, or undefined when it is unset or unknown. */
export function known<T>(value: Maybe<T> | undefined): T | undefined {
  return isUnknown(value) ? undefined : value;
}

export function hasUnknown(value: unknown): boolean {
  return (
    isUnknown(value) || (typeof value === 'object' && value !== null && Object.values(value).some(hasUnknown))
  );
}

/** A copy in which each unknown value is its Terraform expression. */
export function withExpressions(value: unknown): unknown {
  if (isUnknown(value)) return value[UNKNOWN];
  return mapChildren(value, withExpressions);
}

/** A copy of an array or object with `map` applied to each member; any other value as it is. */
export function mapChildren(value: unknown, map: (child: unknown, key: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((child, index) => map(child, String(index)));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, map(child, key)]));
}
