dcg_add_layer(dcg_ir dcg_support)
