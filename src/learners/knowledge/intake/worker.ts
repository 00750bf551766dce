// The entry point of a worker in worker-pool.ts. It answers each input with its proposals.
import { parentPort } from 'node:worker_threads'
import { type ExtractionInput, extractProposals } from './proposals.js'

parentPort?.on('message', async (input: ExtractionInput) => parentPort?.postMessage(await extractProposals(input)))
