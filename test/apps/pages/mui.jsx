import { Alert, Autocomplete, Button, Dialog, DialogActions, DialogContent, DialogTitle } from '@mui/material';
import { FormControl, InputLabel, MenuItem, Select, Snackbar, Stack, TextField } from '@mui/material';
import { FRUITS, TOPPINGS } from './shared/data.js';
import { mount, useModel } from './shared/mount.js';

mount(function App() {
  const [model, set] = useModel({ fruit: null, toppings: [], saves: 0, isSaved: false, isOpen: false, deleted: false });
  return (
    <Stack spacing={2} sx={{ width: 360 }}>
      <Autocomplete
        options={FRUITS}
        value={model.fruit}
        onChange={(_, fruit) => set({ fruit })}
        renderInput={(input) => <TextField {...input} label="Fruit" />}
      />
      <FormControl>
        <InputLabel id="toppings-label">Toppings</InputLabel>
        <Select
          id="toppings"
          labelId="toppings-label"
          label="Toppings"
          multiple
          value={model.toppings}
          onChange={({ target }) => set({ toppings: target.value })}
        >
          {TOPPINGS.map((topping) => (
            <MenuItem key={topping} value={topping}>
              {topping}
            </MenuItem>
          ))}
        </Select>
      </FormControl>
      <Button onClick={() => set({ saves: model.saves + 1, isSaved: true })}>Save</Button>
      <Button onClick={() => set({ isOpen: true })}>Delete order</Button>
      <Snackbar open={model.isSaved} message="Order saved" />
      <Dialog open={model.isOpen} onClose={() => set({ isOpen: false })}>
        <DialogTitle>Delete this order?</DialogTitle>
        <DialogContent>
          <Alert severity="warning">It cannot be brought back.</Alert>
        </DialogContent>
        <DialogActions>
          <Button onClick={() => set({ isOpen: false })}>Keep</Button>
          <Button onClick={() => set({ isOpen: false, deleted: true })}>Delete for good</Button>
        </DialogActions>
      </Dialog>
    </Stack>
  );
});
