// The thread that `extractFor` starts. It answers each message with the proposals in it.
import { type MessagePort, parentPort } from 'node:worker_threads'
import * as rules from '../extract/index.js'
import { type ExtractionInput, extractProposals } from './proposals.js'

const port = parentPort as MessagePort
port.on('message', (material: ExtractionInput) => port.postMessage(extractProposals(rules, material)))
