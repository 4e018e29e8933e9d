dcg_add_layer(dcg_passes dcg_ir)
