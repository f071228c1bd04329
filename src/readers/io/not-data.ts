/** Hidden files, what Excel, macOS and Windows leave behind, and a folder's own papers. */
export const NOT_DATA = /^(\.|~\$|__MACOSX$|__pycache__$|thumbs\.db$|desktop\.ini$|(readme|licen[cs]es?)(\.|$))|\.md$/i;
