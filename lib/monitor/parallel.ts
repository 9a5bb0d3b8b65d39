const AT_ONCE = 4;

/** `map` over `items`, a few at a time, with the results in order. It starts no more after a failure. */
export async function mapFewAtOnce<T, R>(items: readonly T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    try {
      for (let index = next++; index < items.length; index = next++)
        results[index] = await map(items[index]!);
    } catch (error) {
      next = items.length;
      throw error;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return results;
}
