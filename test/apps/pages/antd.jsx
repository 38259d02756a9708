import { Button, Form, Input, Modal, Select, TreeSelect } from 'antd';
import { COUNTRIES, optionsOf } from './shared/data.js';
import { mount, useModel } from './shared/mount.js';

const node = (title, children) => ({ title, value: title, children });
const TEAMS = [node('Engineering', [node('Software', [node('Compilers')]), node('Hardware')]), node('Sales')];

mount(function App() {
  const [model, set] = useModel({ size: null, country: 'Country 100', tags: [], team: null, isOpen: false, name: '' });
  const [renaming] = Form.useForm();
  const bind = (id) => ({ id, value: model[id], onChange: (value) => set({ [id]: value }) });
  return (
    <>
      <Form layout="vertical" style={{ width: 360 }}>
        <Form.Item label="Size" htmlFor="size">
          <Select {...bind('size')} options={optionsOf(['Small', 'Medium', 'Large'])} />
        </Form.Item>
        <Form.Item label="Country" htmlFor="country">
          <Select {...bind('country')} options={optionsOf(COUNTRIES)} />
        </Form.Item>
        <Form.Item label="Tags" htmlFor="tags">
          <Select {...bind('tags')} mode="multiple" options={optionsOf(['Bug', 'Feature', 'Urgent', 'Later'])} />
        </Form.Item>
        <Form.Item label="Team" htmlFor="team">
          <TreeSelect {...bind('team')} treeData={TEAMS} treeDefaultExpandAll />
        </Form.Item>
      </Form>
      <Button onClick={() => set({ isOpen: true })}>Rename</Button>
      <Modal title="Rename project" open={model.isOpen} onOk={renaming.submit} onCancel={() => set({ isOpen: false })}>
        <Form form={renaming} onFinish={({ name }) => set({ name, isOpen: false })}>
          <Form.Item label="New name" name="name" rules={[{ required: true, message: 'A name is needed' }]}>
            <Input />
          </Form.Item>
        </Form>
      </Modal>
    </>
  );
});
