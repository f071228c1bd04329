"""Makes OUT/predictors.safetensors: trains teachers, trains students on their labels, and prunes the best student.

An interrupted run resumes when the same command is run again.
"""

from training.predictors.corpus import Corpus
from training.predictors.shrink import shrink
from training.predictors.train import train_student
from training.recipe import DATA, ROBERTA_BASE, checkpoint, training_parser

parser = training_parser(__doc__)
parser.add_argument("--processes", type=int, default=1, help="how many teachers or students train at the same time")
parser.add_argument(
    "--bfloat16", action="store_true", help="prune in bfloat16: faster on a CPU that has it, and far slower on others"
)
flags = parser.parse_args()
corpus = Corpus(DATA, checkpoint(ROBERTA_BASE), flags.seed, flags.size)
student = train_student(corpus, flags.out, flags.seed, flags.size, flags.processes)
shrink(student, corpus, flags.out, flags.seed, flags.size, flags.bfloat16)
