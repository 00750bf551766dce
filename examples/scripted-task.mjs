// What the three framework examples share: a real SQLite database, and the queries that their scripted model sends.
import { Database } from '../dist/store/sqlite/driver.js'

const database = new Database(':memory:').exec("CREATE TABLE singer (name); INSERT INTO singer VALUES ('soprano')")

/** The first guesses the table's name wrongly. */
export const QUERIES = ['SELECT name FROM singers', 'SELECT name FROM singer']

export async function query({ sql }) {
  return JSON.stringify(database.prepare(sql).all())
}

/** Prints what the model was told of each query. */
export function show(run, answers) {
  if (run === 1) console.log('The model is scripted: this shows the plumbing, not that a real model does better.')
  console.log(`\nRun ${run}`)
  for (const [index, answer] of answers.entries()) console.log(`> ${QUERIES[index]}\n${answer}`)
}
