export { decodeUtf8 as decode } from './read.js'
