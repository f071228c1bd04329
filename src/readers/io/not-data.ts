/** Hidden files, what Excel, macOS and Windows leave behind, and a folder's own papers. */
export const NOT_DATA = /^(\.|~\$|__MACOSX$|__pycache__$|thumbs\.db$|desktop\.ini$|(readme|licen[cs]es?)(\.|$))|\.md$/i;

/** The settings and papers of a team's project, which come along with its submission. */
export const PROJECT_FILE =
  /^((.*[._-])?(config|args|params|hparams|hyperparameters|settings)\.(json|txt)|(requirements.*|description|notes)\.txt|(metadata|package(-lock)?)\.json)$/i;
