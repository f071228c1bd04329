/** Hidden files, what Excel, macOS and Windows leave behind, and a folder's own papers. */
export const NOT_DATA = /^(\.|~\$|__MACOSX$|__pycache__$|thumbs\.db$|desktop\.ini$|(readme|licen[cs]es?)(\.|$))|\.md$/i;

/** The code, settings and papers of a team's project, which come along with its submission. */
export const PROJECT_FILE = new RegExp(
  [
    /\.(py|ipynb|sh|ya?ml|toml|log|pdf|docx?|png)$/,
    /(^|[._-])(config|args|h?params|hyperparameters|settings|description|notes|log)\.(json|txt)$/,
    /^(requirements.*\.txt|(metadata|package(-lock)?)\.json)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
