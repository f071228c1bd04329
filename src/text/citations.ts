/** The marks with which replies cite their sources. */
const SOURCE = String.raw`(?:sources?|doc(?:ument)?s?|passages?|ref(?:erence)?s?|cit(?:e|ation)s?|context|chunk|kb)`;
const CITATIONS = new RegExp(
  [
    // A footnote; a number in square brackets, which may be a link; and the marks of OpenAI's file search.
    String.raw`^\[\^\w+\]:.*$`,
    String.raw`\[{1,2}\^?\d{1,3}(?: ?[-–,;:] ?\d{1,3})*\^?\]{1,2}(?:\([^()\s]*\))?`,
    String.raw`【[^【】\n]{0,200}†[^【】\n]{0,200}】|【\d+】|<sup>[\d, \[\]]+</sup>`,
    String.raw`\[(?:see )?${SOURCE}(?::|[ _#-]*\d)[^\]\[\n]{0,200}\](?!\()`,
    String.raw`\((?:see |from |as \w+ in )?${SOURCE}(?::(?! ?[\w-]*\d{3})|[ _#-]*\d\d?\b)[^()\n]{0,200}\)`,
    String.raw`\[[^\]\[\n]{1,100}\.(?:pdf|md|txt|docx?|html?)[^\]\[\n]{0,30}\](?!\()`,
    String.raw`\((?:pp?\.|pages?|section|§) ?\d[\d.,– -]*\)|\(?\[${SOURCE}\]\([^()\s]*\)\)?|(?<=[.,;]|\p{L}{3})[¹²³⁴-⁹]+`,
    // A line that names the sources, with the list under it.
    String.raw`^[#*_ ]*(?:sources?|references|citations?)[*_]*(?::.*|$)(?:\n+(?:[-*]|\d+\.|\[\d+\]) .*)*`,
  ]
    .map((pattern) => ` ?(?:${pattern})`)
    .join('|'),
  'gimu',
);

export function withoutCitations(reply: string): string {
  return reply.replace(CITATIONS, '');
}
