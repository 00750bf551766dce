/** Functions that give the same answer under different dialects' names. */
const SYNONYMS = [
  'avg average mean',
  'sum total',
  'stddev stdev std stddev_samp',
  'variance var var_samp',
  'group_concat string_agg listagg',
  'coalesce ifnull nvl isnull',
  'length len char_length character_length',
  'substring substr mid',
  'now getdate current_timestamp sysdate',
  'random rand',
  'ceil ceiling',
  'power pow',
  'upper ucase',
  'lower lcase',
  'if iif',
].map((names) => names.split(' '))

const AGGREGATE = /^(?:count|sum|total|avg|min|max|median|mode|std\w*|var(?:iance|_\w+)|\w+_agg|group_concat)$/i

export function isSameFunction(a: string, b: string): boolean {
  const [first, second] = [a.toLowerCase(), b.toLowerCase()]
  return first === second || SYNONYMS.some((names) => names.includes(first) && names.includes(second))
}

/** One aggregate in place of another runs without complaint, and answers another question. */
export function isAggregate(name: string): boolean {
  return AGGREGATE.test(name)
}
