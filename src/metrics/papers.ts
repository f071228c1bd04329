/** The papers to cite for each metric: those that define it, and those whose data or model gives it its meaning. */
import { JUDGE } from './judge/index.js';

export interface Paper {
  readonly authors: string;
  readonly year: number;
  readonly title: string;
  readonly venue: string;
}

const TRAITS = ['personality_ei', 'personality_t', 'extraversion', 'introversion', 'thinking'];
const MECHANISMS = ['eacc', 'ip_ex', 'er', 'ip', 'ex'];

/** Each paper with the ids of its metrics. `judge.` stands for every rubric. */
export const PAPERS: readonly (Paper & { readonly metrics: readonly string[] })[] = [
  {
    authors: 'Li, Galley, Brockett, Gao and Dolan',
    year: 2016,
    title: 'A Diversity-Promoting Objective Function for Neural Conversation Models',
    venue: 'NAACL',
    metrics: ['distinct_1', 'distinct_2'],
  },
  {
    authors: 'Liu, Sabour, Zheng, Ke, Zhu and Huang',
    year: 2022,
    title: 'Rethinking and Refining the Distinct Metric',
    venue: 'ACL',
    metrics: ['ead'],
  },
  {
    authors: 'Giorgi, Ahmed, Ungar and Schwartz',
    year: 2022,
    title: 'A Human-Centered Hierarchical Framework for Dialogue System Construction and Evaluation',
    venue: 'The Tenth Dialog System Technology Challenge at AAAI',
    metrics: ['emotional_entropy', 'style_matching', 'emotion_matching', 'agreeableness', 'empathy'],
  },
  {
    authors: 'Ireland, Slatcher, Eastwick, Scissors, Finkel and Pennebaker',
    year: 2011,
    title: 'Language Style Matching Predicts Relationship Initiation and Stability',
    venue: 'Psychological Science 22(1)',
    metrics: ['style_matching'],
  },
  {
    authors: 'Zhang, Kishore, Wu, Weinberger and Artzi',
    year: 2020,
    title: 'BERTScore: Evaluating Text Generation with BERT',
    venue: 'ICLR',
    metrics: ['bertscore', 'bertscore_p', 'bertscore_r'],
  },
  {
    authors: 'Sellam, Das and Parikh',
    year: 2020,
    title: 'BLEURT: Learning Robust Metrics for Text Generation',
    venue: 'ACL',
    metrics: ['bleurt'],
  },
  {
    authors: 'Fu, Chu and Kawahara',
    year: 2024,
    title:
      'StyEmp: Stylizing Empathetic Response Generation via Multi-Grained Prefix Encoder and Personality Reinforcement',
    venue: 'SIGDIAL',
    metrics: [...TRAITS, ...MECHANISMS, 'intent'],
  },
  {
    authors: 'Rashkin, Smith, Li and Boureau',
    year: 2019,
    title: 'Towards Empathetic Open-domain Conversation Models: A New Benchmark and Dataset',
    venue: 'ACL',
    metrics: ['eacc'],
  },
  {
    authors: 'Sharma, Miner, Atkins and Althoff',
    year: 2020,
    title: 'A Computational Approach to Understanding Empathy Expressed in Text-Based Mental Health Support',
    venue: 'EMNLP',
    metrics: MECHANISMS,
  },
  {
    authors: 'Welivita and Pu',
    year: 2020,
    title: 'A Taxonomy of Empathetic Response Intents in Human Social Conversations',
    venue: 'COLING',
    metrics: ['intent'],
  },
  {
    authors: 'Papineni, Roukos, Ward and Zhu',
    year: 2002,
    title: 'BLEU: a Method for Automatic Evaluation of Machine Translation',
    venue: 'ACL',
    metrics: ['bleu_1', 'bleu_2', 'bleu_3', 'bleu_4'],
  },
  {
    authors: 'Post',
    year: 2018,
    title: 'A Call for Clarity in Reporting BLEU Scores',
    venue: 'WMT',
    metrics: ['bleu_1', 'bleu_2', 'bleu_3', 'bleu_4'],
  },
  {
    authors: 'Lin',
    year: 2004,
    title: 'ROUGE: A Package for Automatic Evaluation of Summaries',
    venue: 'Text Summarization Branches Out',
    metrics: ['rouge_l'],
  },
  {
    authors: "Zhang, D'Haro, Banchs, Friedrichs and Li",
    year: 2021,
    title: 'Deep AM-FM: Toolkit for Automatic Dialogue Evaluation',
    venue: 'Conversational Dialogue Systems for the Next Decade',
    metrics: ['am', 'fm', 'am_fm'],
  },
  {
    authors: 'Liu, Iter, Xu, Wang, Xu and Zhu',
    year: 2023,
    title: 'G-Eval: NLG Evaluation using GPT-4 with Better Human Alignment',
    venue: 'EMNLP',
    metrics: [JUDGE],
  },
];

/** Empty for a metric that no paper defines. */
export function papersOf(id: string): Paper[] {
  const listed = id.startsWith(JUDGE) ? JUDGE : id;
  return PAPERS.flatMap(({ metrics, ...paper }) => (metrics.includes(listed) ? [paper] : []));
}
