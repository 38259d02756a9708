import { Dialog, DropdownMenu, Select } from 'radix-ui';
import { FRUITS } from './shared/data.js';
import { mount, useModel } from './shared/mount.js';

const CARD = { background: 'white', border: '1px solid #888', padding: 8 };

mount(function App() {
  const [model, set] = useModel({ action: null, fruit: '', isOpen: false, name: '', hasAgreed: false });
  const item = (action) => <DropdownMenu.Item onSelect={() => set({ action })}>{action}</DropdownMenu.Item>;
  function save(event) {
    event.preventDefault();
    const fields = new FormData(event.target);
    set({ name: fields.get('name'), hasAgreed: fields.has('agree'), isOpen: false });
  }
  return (
    <>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content style={CARD}>
            {item('Duplicate')}
            {item('Archive')}
            <DropdownMenu.Sub>
              <DropdownMenu.SubTrigger>Export</DropdownMenu.SubTrigger>
              <DropdownMenu.Portal>
                <DropdownMenu.SubContent style={CARD}>
                  {item('As CSV')}
                  {item('As PDF')}
                </DropdownMenu.SubContent>
              </DropdownMenu.Portal>
            </DropdownMenu.Sub>
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      <Select.Root value={model.fruit} onValueChange={(fruit) => set({ fruit })}>
        <Select.Trigger aria-label="Fruit">
          <Select.Value placeholder="Choose a fruit" />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content position="popper" style={CARD}>
            <Select.Viewport>
              {FRUITS.map((fruit) => (
                <Select.Item key={fruit} value={fruit}>
                  <Select.ItemText>{fruit}</Select.ItemText>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
      <Dialog.Root open={model.isOpen} onOpenChange={(isOpen) => set({ isOpen })}>
        <Dialog.Trigger>Edit profile</Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay style={{ position: 'fixed', inset: 0, background: '#0008' }} />
          <Dialog.Content style={{ ...CARD, position: 'fixed', inset: '20% 30%', overflow: 'auto' }}>
            <Dialog.Title>Your profile</Dialog.Title>
            <Dialog.Description>Others can see it.</Dialog.Description>
            <form onSubmit={save}>
              <label>
                Display name <input name="name" />
              </label>
              {Array.from({ length: 30 }, (_, index) => (
                <p key={index}>Clause {index + 1} of the terms.</p>
              ))}
              <label>
                <input type="checkbox" name="agree" /> I agree
              </label>
              <button>Save profile</button>
            </form>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
    </>
  );
});
