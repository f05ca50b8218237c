// Every fitness, and the genetic operators, in JavaScript with no dependencies.
//
//     physaudit conform hfit -- node examples/adapters/adapter.mjs
//
// Derivatives come from hyper-dual numbers [f, f_a, f_b, f_ab], for two directions a and b.

import { createInterface } from "node:readline";

const { abs, cos, cosh, exp, log, log1p, sin, sinh, sqrt, tan, tanh } = Math;

// Each gives a function's value and its first two derivatives.
const FUNCTIONS = {
  neg: (x) => [-x, -1, 0],
  exp: (x) => [exp(x), exp(x), exp(x)],
  log: (x) => [log(x), 1 / x, -1 / x ** 2],
  sqrt: (x) => [sqrt(x), 0.5 / sqrt(x), -0.25 / x ** 1.5],
  sin: (x) => [sin(x), cos(x), -sin(x)],
  cos: (x) => [cos(x), -sin(x), -cos(x)],
  tan: (x) => [tan(x), cos(x) ** -2, (2 * tan(x)) / cos(x) ** 2],
  asin: (x) => [Math.asin(x), (1 - x * x) ** -0.5, x * (1 - x * x) ** -1.5],
  atan: (x) => [Math.atan(x), 1 / (1 + x * x), (-2 * x) / (1 + x * x) ** 2],
  cosh: (x) => [cosh(x), sinh(x), cosh(x)],
  tanh: (x) => [tanh(x), cosh(x) ** -2, (-2 * tanh(x)) / cosh(x) ** 2],
};

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const constant = (x) => [x, 0, 0, 0];
const power = (n) => (x) => [x ** n, n * x ** (n - 1), n * (n - 1) * x ** (n - 2)];

function chain(rule, [x, a, b, ab]) {
  const [f, first, second] = rule(x);
  return [f, first * a, first * b, first * ab + second * a * b];
}

const OPERATORS = {
  "+": (p, q) => p.map((part, i) => part + q[i]),
  "-": (p, q) => p.map((part, i) => part - q[i]),
  "*": (p, q) => [
    p[0] * q[0],
    p[1] * q[0] + p[0] * q[1],
    p[2] * q[0] + p[0] * q[2],
    p[3] * q[0] + p[1] * q[2] + p[2] * q[1] + p[0] * q[3],
  ],
  "/": (p, q) => OPERATORS["*"](p, chain(power(-1), q)),
  "^": (p, q) =>
    q.slice(1).some(Boolean)
      ? chain(FUNCTIONS.exp, OPERATORS["*"](q, chain(FUNCTIONS.log, p)))
      : chain(power(q[0]), p),
  pi: () => constant(Math.PI),
};

function evaluate(tree, variable) {
  if (typeof tree === "number") return constant(tree);
  if (typeof tree === "string") return variable(tree);
  const [op, ...args] = tree;
  const below = args.map((arg) => evaluate(arg, variable));
  return op in OPERATORS ? OPERATORS[op](...below) : chain(FUNCTIONS[op], below[0]);
}

// One row: direction a is a single variable, and direction b is the motion.
function rowOf({ tree, values, rates }, k) {
  const rate = (z) => rates[z]?.[k] ?? 0;
  const along = (x) => evaluate(tree, (z) => [values[z][k], Number(z === x), rate(z), 0]);
  return { f: along()[0], rate, partial: (x) => along(x)[1], partialRate: (x) => along(x)[3] };
}

const slope = (row, x, y) => row.rate(x) / row.rate(y);
const paired = (row, x, partners) =>
  row.partial(x) + sum(partners.map((z) => row.partial(z) * slope(row, z, x)));

function subsets(items, size) {
  if (size === 0) return [[]];
  return items.flatMap((item, i) => subsets(items.slice(i + 1), size - 1).map((s) => [item, ...s]));
}

function score(fitness, request) {
  const { values, pairs, target } = request;
  const rows = Object.values(values)[0].map((_, k) => rowOf(request, k));
  const mean = (each) => {
    const total = sum(rows.map((row, k) => each(row, k) + 0 * row.f));
    return Number.isFinite(total) ? total / rows.length : NaN;
  };
  const logScore = (residuals) => mean((row) => -log1p(sum(residuals(row).map(abs))));
  // An undefined pair is left out. If all are, the result is infinite, which JSON writes as null.
  const over = (pick, choices, residual) =>
    pick(...choices.map((c) => logScore((row) => [residual(row, ...c)])).filter(Number.isFinite));

  const variables = pairs.flat();
  const [leader, ...others] = variables;
  const ratio = (sign) => (row, x, y) => row.partial(y) / row.partial(x) + sign * slope(row, x, y);
  switch (fitness) {
    case "mse":
      return mean((row, k) => (values[target][k] - row.f) ** 2);
    case "lfit":
      return logScore((row) => pairs.map(([x, v]) => row.partialRate(v) - row.partial(x)));
    case "hfit":
      return logScore((row) =>
        pairs.flatMap(([x, v]) => [row.partial(v) - row.rate(x), row.partial(x) + row.rate(v)]),
      );
    case "pairing":
      return over(Math.min, subsets(variables, 2), (row, x, y) =>
        slope(row, x, y) - paired(row, y, [x]) / paired(row, x, [y]));
    case "ratio-plus":
      return over(Math.max, subsets(variables, 2), ratio(1));
    case "ratio-minus":
      return over(Math.max, subsets(variables, 2), ratio(-1));
    case "grouped":
      return over(Math.max, subsets(others, pairs.length - 1), (row, ...withX) => {
        const [y, ...withY] = others.filter((z) => !withX.includes(z));
        return paired(row, y, withY) / paired(row, leader, withX) + slope(row, leader, y);
      });
  }
}

function operate({ operation, parents: [first, second], operands, probability }) {
  const chance = (p) => Math.random() < p;
  const any = (items) => items[Math.floor(Math.random() * items.length)];
  const operator = () => any(["+", "-", "*", "/"]);
  const create = (p) => (chance(p) ? [operator(), create(p / 2), create(p / 2)] : any(operands));
  const graft = (branch, [op, left, right]) => any([[op, branch, right], [op, left, branch]]);

  function mutate(tree) {
    const redraw = chance(probability);
    if (Array.isArray(tree)) return [redraw ? operator() : tree[0], ...tree.slice(1).map(mutate)];
    if (!redraw) return tree;
    return typeof tree === "number" ? -tree * log(1 - Math.random()) : any(operands);
  }

  if (operation === "create") return create(probability);
  if (operation === "mutate") return mutate(first);
  if (![first, second].some(Array.isArray) || chance(0.02)) return [operator(), first, second];
  if (!Array.isArray(first)) return graft(first, second);
  return Array.isArray(second) ? graft(any(first.slice(1)), second) : graft(second, first);
}

const send = (reply) => console.log(JSON.stringify(reply));
let fitness;
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const { id } = request;
  if (fitness === undefined) {
    fitness = request.fitness;
    send({ protocol: 1 });
  } else if (fitness === "genetic") {
    send({ id, trees: Array.from({ length: request.count }, () => operate(request)) });
  } else {
    send({ id, value: score(fitness, request) });
  }
}
