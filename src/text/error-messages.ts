/** Tells a reply that is nothing but an error from one that talks about an error. The patterns are model-written. */

const STATUS = String.raw`(?:bad request|unauthori[sz]ed|forbidden|(?:page |resource )?not found|request time-?out|too many requests|internal server error|bad gateway|service (?:is )?(?:temporarily )?unavailable|gateway time-?out|overloaded|(?:server|client) error)`;
const CODE = String.raw`\(?[45]\d\d\)?`;
const LABEL = String.raw`(?:(?:an? )?(?:api|http|server|network|connection|internal|unknown|unexpected|upstream|fatal|runtime|system|request|backend|model|llm|openai|anthropic) )*(?:error|exception)`;
const EXCEPTION = String.raw`(?:\w+\.)*[A-Z]\w*(?:Error|Exception|Timeout|Exhausted)`;
/** What may follow the name of an error: nothing, or a mark and then its details. */
const DETAILS = String.raw`(?:[.!]?$|\s*[:({[]|\s+[-–—]\s|\s+for url)`;

/** How the text of an error starts. */
const OPENINGS = [
  new RegExp(
    String.raw`^(?:${LABEL}|http(?:/[\d.]+)?|status)(?: status)?(?: code)?[: #-]*${CODE}(?:[ ,.:-]+${STATUS})?${DETAILS}`,
    'i',
  ),
  new RegExp(String.raw`^(?:${CODE}[ :-]*${STATUS}|(?!forbidden|unauth|overl|not found)${STATUS})${DETAILS}`, 'i'),
  new RegExp(String.raw`^(?:[[<$]\s*${LABEL}\s*[\]>$:]|${LABEL}(?:[.!]?$|\s*:)|(?:undefined|\[object object\])$)`, 'i'),
  new RegExp(String.raw`^(?:Uncaught |Unhandled )?${EXCEPTION}${DETAILS}`),
  /^(?:\[object \w+\]|<[\w. ]+ at 0x[\da-f]+>)$/,
  /^You exceeded your current quota, please check your plan/,
  /^(?:\w+ )?E(?:CONN[A-Z]+|TIMEDOUT|NOTFOUND|PIPE)\b/,
];
/** Words with which a reply explains an error to somebody. */
const EXPLAINS =
  /\b(?:means?|indicates?|(?:occurs|happens|appears|is raised|is thrown) (?:when|if|because)|usually|typically|to fix|you(?:'ll| will)? (?:see|get|are seeing)|here(?:'s| is| are))\b/i;
const LONGEST_MESSAGE = 600;

const FAILURE =
  /^(?:(?:oops|sorry|i'm sorry|i am sorry|we're sorry|i apologi[sz]e),? (?:but )?)?(?:something went wrong|an? (?:\w+ )?error (?:has )?occurred|there was an? (?:\w+ )?(?:error|problem) (?:processing|generating|handling)|(?:i|we) (?:encountered|ran into) an? (?:\w+ )?error|(?:the )?(?:request|connection|operation) (?:has )?(?:timed out|failed|was reset|refused)|(?:rate limit|quota) (?:exceeded|reached)|request failed with status|fetch failed|socket hang up|timeout(?: of \d+ ?ms)? exceeded|(?:failed|unable) to (?:generate|get|fetch) (?:a |the )?(?:response|reply|completion))(?:$|:| (?:code|while|processing|generating|for model|after|on our end|your request|(?:a|the) response|\d))/i;
const FILLER = /^(?:oops|sorry|(?:please )?(?:try again|retry|contact support|refresh)\b.{0,60})$/i;

const TRACEBACK = /^(?:Traceback \(most recent call last\):|Exception in thread |panic: )/;
const STACK_FRAME = /^\s+(?:at |File ")/;
const TRACEBACK_LINE = new RegExp(
  String.raw`^(?:\s|$|Traceback |Caused by|During handling|The above exception|(?:\w+\.)*\w*(?:Error|Exception|Interrupt|Exit|Timeout)\b)`,
);
const ERROR_PAGE = /^<(?:!doctype html|html)[^]{0,500}<title>[^<]*(?:\b[45]\d\d\b|error)[^]*<\/html>$/i;

export function isErrorMessage(reply: string): boolean {
  const text = reply
    .trim()
    .replace(/^```\w*\n([^]*)\n```$/, '$1')
    .replace(/^[⚠❌🚫]\p{M}?\s*/u, '')
    .replaceAll('’', "'");
  if (text.startsWith('{')) return isErrorObject(text);
  const [first, ...rest] = text.split(/\r?\n/);
  const opensAsError = OPENINGS.some((opening) => opening.test(first));
  const isStack = TRACEBACK.test(first) || (opensAsError && STACK_FRAME.test(rest[0] ?? ''));
  if (isStack) return rest.every((line) => TRACEBACK_LINE.test(line));
  if (ERROR_PAGE.test(text)) return true;
  if (text.length > LONGEST_MESSAGE || EXPLAINS.test(text)) return false;

  const isDetail = (line: string): boolean =>
    /^(?:\s|$|[{}[\]])/.test(line) || sentencesOf(line).every((each) => FILLER.test(each));
  if (opensAsError) return rest.every(isDetail);
  const said = sentencesOf(text).filter((sentence) => !FILLER.test(sentence));
  return said.length > 0 && said.every((sentence) => FAILURE.test(sentence));
}

function sentencesOf(text: string): string[] {
  return text.split(/[.!…]+(?:\s+|$)|\n+|[,;] (?=please\b)/i).filter(Boolean);
}

/** The body of a failed HTTP request. A reply in JSON that merely has a field `error` says something else too. */
function isErrorObject(text: string): boolean {
  try {
    const body = JSON.parse(text) as Record<string, unknown>;
    const isOfError = (name: string): boolean =>
      /^(?:errors?|message|detail|code|status(?:_?code)?|type|object|param|request_?id|success)$/i.test(name);
    const hasError =
      [body.error ?? body.errors ?? []].flat().some(Boolean) ||
      isErrorMessage([body.detail, body.message].filter((part) => typeof part === 'string').join(' '));
    return hasError && Object.keys(body).every(isOfError);
  } catch {
    return /^\{\s*['"]error['"]: ?['"{]/.test(text);
  }
}
