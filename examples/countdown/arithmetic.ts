/** Reads an expression of whole numbers, + - * / and brackets, and works it out exactly. */

export interface Fraction {
  readonly top: bigint;
  readonly bottom: bigint;
}

export interface Evaluated {
  readonly value: Fraction;
  /** The numbers that the expression holds, in order. */
  readonly numbers: number[];
}

const LONGEST = 200;

export class BadExpression extends Error {}

export function calculate(source: string): Evaluated {
  if (source.length > LONGEST) throw new BadExpression(`longer than ${LONGEST} characters`);
  const tokens = source.match(/\d+|\S/g) ?? [];
  const numbers: number[] = [];

  function factor(): Fraction {
    const token = tokens.shift();
    if (token === '(') {
      const inner = sum();
      if (tokens.shift() !== ')') throw new BadExpression('a bracket is not closed');
      return inner;
    }
    if (token === undefined || !/^\d/.test(token)) throw new BadExpression('a number is missing');
    numbers.push(Number(token));
    return { top: BigInt(token), bottom: 1n };
  }

  function chain(operators: string[], operand: () => Fraction): Fraction {
    let value = operand();
    while (operators.includes(tokens[0] ?? '')) value = apply(tokens.shift()!, value, operand());
    return value;
  }

  function sum(): Fraction {
    return chain(['+', '-'], () => chain(['*', '/'], factor));
  }

  const value = sum();
  if (tokens.length > 0) throw new BadExpression('there is text after the expression');
  return { value, numbers };
}

function apply(operator: string, a: Fraction, b: Fraction): Fraction {
  if (operator === '*') return { top: a.top * b.top, bottom: a.bottom * b.bottom };
  if (operator === '/') {
    if (b.top === 0n) throw new BadExpression('it divides by zero');
    return { top: a.top * b.bottom, bottom: a.bottom * b.top };
  }
  const sign = operator === '+' ? 1n : -1n;
  return { top: a.top * b.bottom + sign * b.top * a.bottom, bottom: a.bottom * b.bottom };
}
