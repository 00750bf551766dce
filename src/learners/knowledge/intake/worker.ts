// The entry point of a worker in worker-pool.ts. It answers each input with its proposals.
import { type MessagePort, parentPort } from 'node:worker_threads'
import * as rules from '../extract/extract.js'
import { type ExtractionInput, extractProposals } from './proposals.js'

const port = parentPort as MessagePort
port.on('message', (input: ExtractionInput) => port.postMessage(extractProposals(rules, input)))
