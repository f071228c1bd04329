import { expect, test } from '@jest/globals';
import { valuesOf } from '../support/scores.js';

const failed = async (response) => (await valuesOf([{ response }], 'failed'))[0];

test.each([
  ' \n\u200b',
  'Error 500',
  'error: 503',
  'HTTP 502 Bad Gateway',
  '500 Internal Server Error',
  'Internal Server Error',
  '429 Too Many Requests',
  "Error code: 429 - {'error': {'message': 'Rate limit reached', 'type': 'tokens'}}",
  'openai.APITimeoutError: Request timed out.',
  'Request timed out.',
  '[ERROR] upstream closed the connection',
  'Error: connect ECONNREFUSED 127.0.0.1:8080',
  "TypeError: Cannot read properties of undefined (reading 'text')\n    at reply (bot.js:4:2)\n    at main (bot.js:9:1)",
  'Traceback (most recent call last):\n  File "bot.py", line 3, in <module>\n    reply()\nKeyError: \'text\'',
  '{"error": {"message": "Overloaded", "type": "overloaded_error"}}',
  '{"detail": "Internal Server Error"}',
  '<html><head><title>504 Gateway Time-out</title></head><body>nginx</body></html>',
  'Sorry, something went wrong. Please try again later.',
  'An unexpected error occurred while generating the response.',
  '[object Object]',
  '[object Promise]',
  '<coroutine object Bot.reply at 0x7f3a2c>',
  'You exceeded your current quota, please check your plan and billing details.',
])('%j has failed', async (response) => expect(await failed(response)).toBe(1));

test.each([
  '500',
  'None',
  'null',
  'Not found.',
  'Error 500 means that the server had a problem. Wait a minute and reload.',
  'Error 404: this usually points to a wrong address.',
  'I see the error in my last message: the shop closes at 6.',
  'Errors happen to everyone!',
  'Something went wrong with your payment, so I have cancelled the order.',
  'Sorry.',
  'Please try again.',
  'TypeError: you passed a number.\n\nWrap it in String() first.',
  'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1\n\nThat is what you will get without the key.',
  '{"answer": 42, "error": null}',
  '{"error": "none found", "checked": 12}',
])('%j has not', async (response) => expect(await failed(response)).toBe(0));
