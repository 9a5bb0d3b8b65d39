/** Writes an invented shop's database and questions about it. Run: npx tsx examples/text-to-sql/generate.ts */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SEED = 2026;
const SIZES = { customers: 150, orders: 1200, training: 400, validation: 80 };

const SCHEMA = `CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price_cents INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, placed_on TEXT, status TEXT);
CREATE TABLE order_items (order_id INTEGER REFERENCES orders, product_id INTEGER REFERENCES products, quantity INTEGER);`;

const INSTRUCTION = `Answer with one SQLite query in a \`\`\`sql block. Select only the columns asked for, in that order.

${SCHEMA}

Dates are YYYY-MM-DD, all in 2025. A status is delivered, returned or cancelled. Categories are in lower case.
Revenue is quantity times price, in cents, of delivered orders only.`;

const CITIES = ['Accra', 'Bergen', 'Cusco', 'Graz', 'Kyoto', 'Leeds', 'Perth', 'Porto'];
const FIRST_NAMES = 'Ada Bo Chen Dev Eli Fay Gus Hana Ivo Jun Kai Lea Mo Nia Oz'.split(' ');
const LAST_NAMES = 'Abara Berg Costa Diaz Endo Frey Gill Holt Iqbal Joshi'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
const STATUSES = ['delivered', 'delivered', 'delivered', 'delivered', 'returned', 'cancelled'];
const GOODS = {
  kitchen: ['kettle', 'whisk', 'skillet'],
  garden: ['trowel', 'hose', 'planter'],
  office: ['stapler', 'lamp', 'binder'],
  camping: ['tent', 'stove', 'lantern'],
  music: ['metronome', 'capo', 'tuner'],
};

const SALES = `FROM orders o JOIN customers c ON c.id = o.customer_id JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id`;
const ORDERS = 'FROM orders o JOIN customers c ON c.id = o.customer_id';
const REVENUE = 'SUM(i.quantity * p.price_cents)';

interface Topic {
  readonly city: string;
  readonly category: string;
  readonly month: string;
  readonly inMonth: string;
  readonly top: number;
}

/** From easy to hard, since a prompt teaches only when some answers to it are right and some wrong. */
const QUESTIONS: ((topic: Topic) => [question: string, sql: string])[] = [
  ({ city, month, inMonth }) => [
    `How many orders of any status did customers in ${city} place in ${month}?`,
    `SELECT COUNT(*) ${ORDERS} WHERE c.city = '${city}' AND ${inMonth}`,
  ],
  ({ category, month, inMonth }) => [
    `What was the revenue from ${category} products ordered in ${month}?`,
    `SELECT ${REVENUE} ${SALES} WHERE o.status = 'delivered' AND p.category = '${category}' AND ${inMonth}`,
  ],
  ({ category, month, inMonth }) => [
    `For each city with such a customer, give the city and how many of its customers returned an order from ${month} that held ${category} products.`,
    `SELECT c.city, COUNT(DISTINCT c.id) ${SALES} WHERE o.status = 'returned' AND p.category = '${category}' AND ${inMonth} GROUP BY c.city`,
  ],
  ({ city, category, top }) => [
    `Name the ${top} customers in ${city} who brought the most ${category} revenue, highest first, ties by name.`,
    `SELECT c.name ${SALES} WHERE o.status = 'delivered' AND c.city = '${city}' AND p.category = '${category}' GROUP BY c.id ORDER BY ${REVENUE} DESC, c.name LIMIT ${top}`,
  ],
  ({ city, month, inMonth }) => [
    `Name the customers in ${city} who have no delivered order from ${month}.`,
    `SELECT c.name FROM customers c WHERE c.city = '${city}' AND c.id NOT IN (SELECT o.customer_id FROM orders o WHERE o.status = 'delivered' AND ${inMonth})`,
  ],
  ({ city, month, inMonth }) => [
    `What was the mean revenue of a delivered order placed in ${month} by a customer in ${city}? Do not round.`,
    `SELECT AVG(total) FROM (SELECT ${REVENUE} AS total ${SALES} WHERE o.status = 'delivered' AND c.city = '${city}' AND ${inMonth} GROUP BY o.id)`,
  ],
  ({ city, month, inMonth }) => [
    `Among delivered orders from ${city} in ${month}, give each category that sold and the name of its product with the most units, ties by name.`,
    `SELECT category, name FROM (SELECT p.category, p.name, ROW_NUMBER() OVER (PARTITION BY p.category ORDER BY SUM(i.quantity) DESC, p.name) AS place ${SALES} WHERE o.status = 'delivered' AND c.city = '${city}' AND ${inMonth} GROUP BY p.id) WHERE place = 1`,
  ],
  ({ city, category }) => [
    `For each month with ${category} revenue from ${city}, earliest first, give the month as YYYY-MM and the running total of that revenue.`,
    `SELECT substr(o.placed_on, 1, 7) AS month, SUM(${REVENUE}) OVER (ORDER BY substr(o.placed_on, 1, 7)) ${SALES} WHERE o.status = 'delivered' AND c.city = '${city}' AND p.category = '${category}' GROUP BY month ORDER BY month`,
  ],
];

/** The content of each generated file, by its path. */
export function generate(): Record<string, string> {
  // The Lehmer generator: the same numbers on every machine.
  let state = SEED;
  const below = (limit: number): number => (state = (state * 48_271) % 2_147_483_647) % limit;
  const pick = <T>(items: T[]): T => items[below(items.length)]!;
  const twoDigits = (n: number): string => String(n).padStart(2, '0');

  const customers = Array.from({ length: SIZES.customers }, (_, n) => [
    n + 1,
    `${FIRST_NAMES[n % FIRST_NAMES.length]} ${LAST_NAMES[Math.floor(n / FIRST_NAMES.length)]}`,
    CITIES[n % CITIES.length]!,
  ]);
  const products = Object.entries(GOODS)
    .flatMap(([category, goods]) =>
      goods.flatMap((good) => ['small', 'large'].map((size) => [`${size} ${good}`, category])),
    )
    .map((product, n) => [n + 1, ...product, 199 + 50 * below(200)]);
  const orders = Array.from({ length: SIZES.orders }, (_, n) => [
    n + 1,
    1 + below(customers.length),
    `2025-${twoDigits(1 + below(12))}-${twoDigits(1 + below(28))}`,
    pick(STATUSES),
  ]);
  const items = orders.flatMap((_, n) => {
    const bought = new Set(Array.from({ length: 1 + below(4) }, () => 1 + below(products.length)));
    return [...bought].map((product) => [n + 1, product, 1 + below(5)]);
  });

  const lines = new Set<string>();
  while (lines.size < SIZES.training + SIZES.validation) {
    const month = below(12);
    const [question, sql] = pick(QUESTIONS)({
      city: pick(CITIES),
      category: pick(Object.keys(GOODS)),
      month: MONTHS[month]!,
      inMonth: `o.placed_on LIKE '2025-${twoDigits(month + 1)}-%'`,
      top: 3 + below(3),
    });
    const example = {
      systemInstruction: { parts: [{ text: INSTRUCTION }] },
      contents: [{ role: 'user', parts: [{ text: question }] }],
      references: { sql, ordered: String(/(highest|earliest) first/.test(question)) },
    };
    lines.add(`${JSON.stringify(example)}\n`);
  }
  // The last questions drawn are the rarer kinds, so the validation set takes an even share instead.
  const every = lines.size / SIZES.validation;
  const split = (validation: boolean): string =>
    [...lines].filter((_, n) => (n % every === every - 1) === validation).join('');

  const tables = Object.entries({ customers, products, orders, order_items: items });
  return {
    'reward/shop.sql': ['-- Written by generate.ts.', SCHEMA, ...tables.map(insert), ''].join('\n'),
    'data/train.jsonl': split(false),
    'data/validation.jsonl': split(true),
  };
}

function insert([table, rows]: [string, (string | number)[][]]): string {
  const tuples = rows.map((row) => `(${row.map((cell) => (typeof cell === 'string' ? `'${cell}'` : cell))})`);
  const lines = Array.from({ length: Math.ceil(rows.length / 10) }, (_, n) =>
    tuples.slice(n * 10, n * 10 + 10),
  );
  return `INSERT INTO ${table} VALUES\n${lines.join(',\n')};`;
}

if (require.main === module) {
  for (const [path, content] of Object.entries(generate())) writeFileSync(join(__dirname, path), content);
}
