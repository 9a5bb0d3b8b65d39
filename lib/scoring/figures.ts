/** Numbers as the verdict prints them. */

export function percent(share: number | null): string {
  if (share === null) return '-';
  // Neither "some" nor "nearly all" may round to "none" or "all".
  const shown = share > 0 && share < 1 ? Math.min(99.9, Math.max(0.1, share * 100)) : share * 100;
  return `${Number(shown.toFixed(1))}%`;
}

export function decimal(value: number | null): string {
  return value === null ? '-' : (Math.abs(value) < 0.0005 ? 0 : value).toFixed(3);
}

export function duration(ms: number | null): string {
  if (ms === null) return '-';
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${Number(ms.toPrecision(2))} ms`;
}
