import { Argument, type Command } from 'commander'
import type { ReflexQuery } from '../../learners/reflexes/index.js'
import { positiveInteger, print, withMemory } from '../context.js'
import { EXIT } from '../exit.js'
import type { TeachFlags } from '../reflexes.js'

const SOURCE = ['--source <name>', 'who says so (default: local, the owner)'] as const

export function registerReflexes(program: Command): void {
  program
    .command('teach')
    .description('teach what a request means, or a CSV or JSONL file of requests')
    .argument('<text-or-file>', 'a request; with no intent, a file with the columns text and intent')
    .argument('[intent]', 'what the request means')
    .option('--response <text>', 'what to answer with')
    .option('--procedure <id>', 'a procedure to point to')
    .option(SOURCE[0], `${SOURCE[1]}; bootstrap for curated seeds`)
    .option('--text-column <name>', "the file's column of requests, by header or number")
    .option('--intent-column <name>', "the file's column of intents")
    .option('--response-column <name>', "the file's column of responses")
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: UTF-8)")
    .option('--skip-bad', 'teach the rest of a file in which some rows are no examples')
    .action(async (subject: string, intent: string | undefined, flags: TeachFlags, command: Command) => {
      const { teachExample, teachFile } = await import('../reflexes.js')
      await (intent === undefined ? teachFile(command, subject, flags) : teachExample(command, subject, intent, flags))
    })

  program
    .command('respond')
    .description('ask the reflexes what a request means; exits with 1 if none is sure')
    .argument('<text...>')
    .action(async (words: string[], _flags: object, command: Command) => {
      const { renderAnswer } = await import('../views/reflexes.js')
      const answer = await withMemory(command, (memory) => memory.respond(words.join(' ')))
      await print(command, answer ?? null, renderAnswer)
      if (!answer) process.exitCode = EXIT.failed
    })

  program
    .command('feedback')
    .description("say whether a reflex's answer to a request was right")
    .argument('<text>', 'the request')
    .argument('<intent>', 'the answer')
    .addArgument(new Argument('<verdict>').choices(['good', 'bad']))
    .option(...SOURCE)
    .action(async (text: string, intent: string, verdict: string, flags: { source?: string }, command: Command) => {
      const { renderJudged } = await import('../views/reflexes.js')
      const feedback = { text, intent, good: verdict === 'good', source: flags.source }
      const judged = await withMemory(command, (memory) => memory.feedback(feedback))
      await print(command, judged, renderJudged)
      if (!judged.admitted) process.exitCode = EXIT.failed
    })

  program
    .command('reflexes')
    .description('list reflexes, the best supported first')
    .argument('[intent]', 'only those for this intent')
    .option('--limit <n>', 'at most this many (default: 50)', positiveInteger)
    .action(async (intent: string | undefined, { limit }: ReflexQuery, command: Command) => {
      const { renderReflexes } = await import('../views/reflexes.js')
      await print(command, await withMemory(command, (memory) => memory.reflexes({ intent, limit })), renderReflexes)
    })
}
