import { median } from './statistics';

const MOST_BUCKETS = 24;

export interface Histogram {
  readonly min: number;
  readonly median: number;
  readonly max: number;
  readonly buckets: { readonly left: number; readonly right: number; readonly count: number }[];
}

/** Of one or more whole numbers. A bucket holds both of its ends. */
export function histogramOf(values: readonly number[]): Histogram {
  const min = values.reduce((a, b) => Math.min(a, b));
  const max = values.reduce((a, b) => Math.max(a, b));
  const width = Math.ceil((max - min + 1) / MOST_BUCKETS);
  const buckets = Array.from({ length: Math.floor((max - min) / width) + 1 }, (_, index) => ({
    left: min + index * width,
    right: Math.min(max, min + (index + 1) * width - 1),
    count: 0,
  }));
  for (const value of values) buckets[Math.floor((value - min) / width)]!.count++;
  return { min, median: median(values), max, buckets };
}
