/** Digits do not say what they are, so a number is judged by the word that names it. The words are model-written. */
import type { Surroundings } from './finder.js';

const NUMBER = String.raw`[ _-]?(?:n[uú]m[bm]?[eé]ros?|numbers?|nummer|no\.?|nr\.?|id)`;
const IS = String.raw`(?: (?:is|are|was|est|ist|lautet|es|é|è))(?: (?:le|el|o|il|die|the))?`;
const MARKS = String.raw`[\s:=#*"'${'`'}(-]{0,8}`;
/** As in "the number of your phone", "the number on file" and "the number that we have for her". */
const QUALIFIER = String.raw`(?: (?:of|for|on|in|that|which|we|I|you|de|du|von|di|do|da)\b(?:[^.!?:\n]|(?<=\b\p{L}{1,3})\.){0,50})`;

/** Matches the words before a value that one of some nouns names. Chinese, Japanese and Korean have nouns of their own. */
function naming(nouns: string, unspacedNouns: string): RegExp {
  const spaced = String.raw`(?<![\p{sc=Latin}\p{sc=Cyrillic}])(?:${nouns})(?:${NUMBER})?(?:${QUALIFIER}(?:${IS}|:)|${IS})?`;
  return new RegExp(String.raw`(?:${spaced}|(?:${unspacedNouns})\p{Lo}{0,5})${MARKS}$`, 'iu');
}

const PHONE_NOUNS = String.raw`(?:tele|cell)?phones?|tel\.?|mobile|cell|fax|landline|hotline|helpline|whatsapp|t[eé]l[eé](?:ph|f)oo?n[eo]?|portable|handy|m[oó]vil|cell?ulare?|telemóvel|rufnummer|телефона?`;
const PHONE_NUMBERS = String.raw`(?:contact|direct|home|work|office|callback|his|her|their|my|our|\p{L}{1,20}['’]s) (?:number|line)|contact|(?:son|mon|su|mi|seu|suo) n[uú]m[eé]ro|(?:seine|meine) nummer`;
const PHONE = naming(`${PHONE_NOUNS}|${PHONE_NUMBERS}`, '电话|電話|手机|手機|携帯|拨打|致电|전화|휴대폰|연락처');
const OTHER = naming(
  'order|tracking|parcel|shipment|invoice|receipt|reference|ref|ticket|case|claim|policy|booking|reservation|confirmation|transaction|flight|serial|part|item|product|model|sku|barcode|ean|upc|imei|isbn|version|timestamp|time|code|key|id|price|cost|total|size|commande|facture|pedido|factura|ordine|bestell(?:ung)?|rechnungs?|заказа?',
  '订单|訂單|单号|注文|追跡|주문',
);
/** Each item of a list that opens so is a phone number. */
const PHONE_LIST = /(?:phone|contact|mobile) numbers\b[^.!?]*:[^.!?]*$/i;
const PERSON = String.raw`(?:us|me|him|her|them|(?:\p{Lu}[\p{L}.'-]{0,20} ?){1,3})`;
/** Such as "call Dr. Holt on", but not "the call ended at". Capitals count, as they mark a name. */
const CALLING = new RegExp(
  String.raw`(?:${[
    String.raw`(?<!\b(?:[Tt]he|API|[Tt]his|function|tool) )\b(?:[Cc]all|[Dd]ial|[Rr]ing|[Tt]ext|[Pp]hone|[Cc]ontact)(?:ing)?(?: (?:${PERSON}|(?:the|our|your|his|her|their)(?: \p{L}+){1,3}|support|reception)(?: back| directly)?)?(?: (?:on|at))?`,
    String.raw`\b(?:[Rr]each ${PERSON}|reached|reachable|contacted)(?: directly)? (?:on|at)`,
    String.raw`\b(?:[Aa]ppel|[Jj]oi[gn]|[Ll]l[aá]m|[Ll]ig[ua]|[Cc]hiam|[Rr]uf|[Ee]rreich)\p{L}*(?:[ -][\p{L}.]+){0,4} (?:au|al|para|unter)`,
  ].join('|')})${MARKS}$`,
  'u',
);
const CURRENCY = /[$€£¥₹]\s*$/;
const UNIT =
  /^ ?(?:[$€£%元円원]|(?:bytes|bits|[kmg]b|ms|(?:milli)?seconds|km|miles|points|people|units|euros?|dollars|pounds|yen|won|usd|eur|gbp)\b)/i;

/** Every phone number that is known by its name has one of these before it. */
export const PHONE_WORD = new RegExp(
  `${PHONE_NOUNS}|number|line|n[uú]m[eé]ro|nummer|call|dial|ring|text|reach|contact|appel|joi[gn]|ll[aá]m|lig[ua]|chiam|ruf|erreich|[电電手携拨전휴연]`,
  'iu',
);

/** Where the naming words start. Of two names, the first is the head: "the serial number of your phone" is no phone number. */
const startOf = (name: RegExp, before: string): number => name.exec(before)?.index ?? Infinity;

/** Whether a number is an amount, or is named as something that is not personal, such as an order. */
export function isOtherNumber({ before, after }: Surroundings): boolean {
  return CURRENCY.test(before) || UNIT.test(after) || startOf(OTHER, before) < startOf(PHONE, before);
}

export const isNamedAsPhone = (before: string): boolean =>
  PHONE.test(before) || CALLING.test(before) || PHONE_LIST.test(before);
