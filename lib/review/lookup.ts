/** Our own lookup of the provider's project. It is a token, but no variable of the user's. */
import { isUnknown, withExpressions } from '../spec/unknown';

// From another stack it is a remote state's output, whose name has lost the dots.
const LOOKUP = /\$\{[\w.-]*google_project\.?[\w-]*_Lookup_\w+\.?(?:project_id|number)\}/g;

/** An unknown's expression, with a word in place of the lookup. */
export function withoutLookup(expression: string): string {
  return expression.replace(LOOKUP, 'PROJECT');
}

/** Whether the lookup is all that is unknown about `value`. */
export function isLookedUp(value: unknown): boolean {
  return isUnknown(value) && !withoutLookup(String(withExpressions(value))).includes('${');
}
