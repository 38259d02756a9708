// The roles that a snapshot shows. The host imports this too, so it uses nothing of the DOM.
const words = (list: string) => new Set(list.split(/\s+/));

/** Roles that always get a ref. */
export const CONTROLS = words(`button link textbox searchbox combobox listbox checkbox radio switch slider spinbutton
  option menuitem menuitemcheckbox menuitemradio tab treeitem canvas video audio`);

/** Roles that are named from their content, so the content needs no lines of its own. */
export const NAMED_BY_CONTENT = words(`button link checkbox radio switch option menuitem menuitemcheckbox
  menuitemradio tab treeitem heading tooltip`);

export const CELLS = words('cell gridcell columnheader rowheader');

/** Structural roles that a snapshot shows. An element with any other role appears only as its text. */
const STRUCTURE =
  words(`alert alertdialog application article banner complementary contentinfo deletion dialog feed figure form
  grid group heading iframe img list listitem log main menu menubar meter navigation progressbar radiogroup region row
  search status table tablist tabpanel timer toolbar tooltip tree treegrid`);

/** What a snapshot calls text, and an element that has no role. */
const PSEUDO_ROLES = words('text clickable draggable dropzone scrollable shape decoration more');

export const isShownRole = (role: string): boolean => CONTROLS.has(role) || STRUCTURE.has(role) || CELLS.has(role);

export const startsLine = (word: string): boolean => isShownRole(word) || PSEUDO_ROLES.has(word);
